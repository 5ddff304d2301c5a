package known;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.LongUnaryOperator;
import org.openjdk.jmh.annotations.*;

/** Benchmarks that only spend CPU time, in known proportions. */
@State(Scope.Thread) public class Cycles
{
    private long state = 1;
    private int rounds = Integer.getInteger("rounds", 20_000);

    @State(Scope.Thread) public static class LongSetup
    {
        long state = 1;

        @Setup(Level.Iteration) public void inSetup()
        {
            for (int i = 0; i < 50_000_000; i++)
                state = state * state + i;
        }
    }

    @State(Scope.Thread) public static class Helper
    {
        final ExecutorService pool = Executors.newSingleThreadExecutor();

        @TearDown public void stop()
        {
            pool.shutdown();
        }
    }

    private static long threeParts(long x, int rounds)
    {
        for (int i = 3 * rounds; i > 0; i--)
            x = x * x + 1;
        return x;
    }

    private static long onePart(long x, int rounds)
    {
        for (int i = rounds; i > 0; i--)
            x = x * x + 1;
        return x;
    }

    /** The compiler is free to inline both. */
    @Benchmark public long split(LongSetup fixture)
    {
        return state = onePart(threeParts(state, rounds), rounds);
    }

    @Benchmark public long handsOff(Helper helper) throws ExecutionException, InterruptedException
    {
        return helper.pool.submit(() -> threeParts(state, 50 * rounds)).get();
    }

    @Benchmark public long throughLambda()
    {
        LongUnaryOperator work = x -> onePart(x, rounds);
        return state = work.applyAsLong(state);
    }

    @Benchmark @Fork(jvmArgsAppend = "-Xint") public long interpreted()
    {
        return state = onePart(state, rounds);
    }

    /** A few nanoseconds. */
    @Benchmark public long tiny()
    {
        long x = state;
        x = x * x + 1;
        x = x * x + 3;
        return state = x * x + 5;
    }
}
