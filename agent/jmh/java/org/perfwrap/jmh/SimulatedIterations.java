package org.perfwrap.jmh;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.IterationType;
import org.perfwrap.internal.Agent;

/** Marked iterations under Valgrind. The journal gets what only the fork can tell about them. */
final class SimulatedIterations implements Iterations
{
    static final String OOPS = "compressed_oops", FIXTURES = "fixtures", WARMUP = "warmup";

    private final Iterations marked = new MarkedIterations();
    private final Path journal;
    private long beforeNanos, warmupInvocations;

    SimulatedIterations(Path journal)
    {
        this.journal = journal;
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
        if (iteration.getType() == IterationType.WARMUP)
            warmupInvocations += result.getMetadata().getAllOps() * iteration.getBatchSize() /
                                 benchmark.getOpsPerInvocation();
        else if (!Files.exists(journal))
            writeJournal();
    }

    private void writeJournal()
    {
        Map<String, Object> facts = new TreeMap<>();
        /* The instructions that decode a reference follow the heap's size and place. */
        facts.put(OOPS, System.getProperty("java.vm.compressedOopsMode", "unknown"));
        facts.put(FIXTURES, Hooks.sawInvocationFixtures);
        facts.put(WARMUP, warmupInvocations);
        try {
            Json.write(journal, facts);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
