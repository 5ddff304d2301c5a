package org.perfwrap.jmh;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.results.IterationResult;
import org.perfwrap.internal.Agent;

/** Marked iterations under Valgrind, with what only the fork can tell about them. */
final class SimulatedIterations implements Iterations
{
    private final Iterations marked = new MarkedIterations();
    private long beforeNanos;

    /** The journal gets the way in which references are decoded, which follows the heap's size. */
    SimulatedIterations(Path journal)
    {
        try {
            Files.write(journal,
                        Agent.utf8(System.getProperty("java.vm.compressedOopsMode", "unknown")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override public void before(BenchmarkParams benchmark, IterationParams iteration)
    {
        marked.before(benchmark, iteration);
        beforeNanos = System.nanoTime();
    }

    @Override
    public void after(BenchmarkParams benchmark, IterationParams iteration, IterationResult result)
    {
        long tookNanos = System.nanoTime() - beforeNanos;
        marked.after(benchmark, iteration, result);
        if (Agent.ATTACHED && tookNanos > benchmark.getTimeout().convertTo(TimeUnit.NANOSECONDS))
            Agent.warn(Agent.utf8(benchmark.getBenchmark() +
                                  ": under Valgrind an iteration outlasted JMH's timeout, which "
                                  + "interrupts the benchmark; raise -to"));
    }
}
