package org.perfwrap.jmh;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;

/** What {@code simulate=true} needs in the host: a JVM whose counts repeat, and a check of them. */
final class Simulation
{
    /* Each is added to a fork, unless one of the user's flags matches the pattern beside it. */
    private static final String[][] REPEATABLE = {
        /* The default collector depends on the machine, and brings its own barriers. */
        {"-XX:+UseSerialGC", "-XX:(\\+Use(Parallel|ParallelOld|ConcMarkSweep|ParNew|G1|Z|"
                                 + "Shenandoah|Epsilon)|[+-]UseSerial)GC"},
        /* A method is then compiled after so many calls, however slowly the compiler runs. */
        {"-Xbatch", "-Xbatch|-XX:[+-]BackgroundCompilation"},
        /* Under Valgrind, methods would stay in the profiling tier for longer than a warm-up. */
        {"-XX:-TieredCompilation",
         "-XX:([+-]TieredCompilation|(TieredStopAtLevel|CompilationMode)=.*)"}};
    private static final String[] FLAG_VARIABLES = {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS",
                                                    "_JAVA_OPTIONS"};
    /* Those that can change the code. Properties and paths often differ to no effect. */
    private static final String RECORDED_FLAG = "-(X(?!log)|[ed]s?a|Djmh\\.blackhole)[^/]*";

    private static final int WARMUP_SECONDS = 5, COMPILE_THRESHOLD = 10_000;
    /* Beside so many instructions, code that runs once and stays interpreted weighs little. */
    private static final int LONG_INVOCATION = 1_000_000;
    private static final int PAUSE_INSTRUCTIONS = 100; // two JNI transitions and a clock reading
    private static final double SPREAD_MAX = 0.02;

    private Simulation()
    {
    }

    private static List<String> userFlags(BenchmarkParams params)
    {
        List<String> flags = new ArrayList<>(params.getJvmArgs());
        for (String variable : FLAG_VARIABLES)
            for (String flag : System.getenv().getOrDefault(variable, "").split("\\s+"))
                if (!flags.contains(flag))
                    flags.add(flag);
        return flags;
    }

    static List<String> addedFlags(BenchmarkParams params)
    {
        List<String> given = userFlags(params), added = new ArrayList<>();
        for (String[] rule : REPEATABLE)
            if (given.stream().noneMatch(flag -> flag.matches(rule[1])))
                added.add(rule[0]);
        return added;
    }

    /** A fork's flags, as far as two results must agree on them. */
    static String flags(BenchmarkParams params)
    {
        List<String> flags = userFlags(params);
        flags.removeIf(flag -> !flag.matches(RECORDED_FLAG));
        flags.addAll(addedFlags(params));
        return String.join(" ", flags);
    }

    /** Why one fork's counts of a benchmark may mislead. The facts are those of its journal. */
    static List<String> warnings(BenchmarkParams params, Map<String, Object> benchmark,
                                 Map<String, Object> facts)
    {
        List<String> warnings = new ArrayList<>();
        DoubleSummaryStatistics instructions = instructionsPerOperation(benchmark);
        double perInvocation = instructions.getMin() * params.getOpsPerInvocation() /
                               params.getMeasurement().getBatchSize();
        long invocations = ((Number)facts.get(SimulatedIterations.WARMUP)).longValue();
        String warmup = neededWarmup(params, invocations, perInvocation);
        if (warmup != null)
            warnings.add("the JIT compiler may not have finished under Valgrind; warm up for " +
                         warmup);
        else if (instructions.getMax() > instructions.getMin() * (1 + SPREAD_MAX))
            warnings.add("its iterations differ by over 2%; warm up for longer, as the JIT "
                         + "compiler may not have finished, or raise -r if its operations vary");
        if ((Boolean)facts.get(SimulatedIterations.FIXTURES) &&
            perInvocation < 100 * PAUSE_INSTRUCTIONS)
            warnings.add("pausing for its invocation fixtures adds over 1% to its instructions; "
                         + "repeat its work and declare @OperationsPerInvocation");
        return warnings;
    }

    /** What the warm-up should be, or null if it was that long. */
    private static String neededWarmup(BenchmarkParams params, long invocations,
                                       double perInvocation)
    {
        if (userFlags(params).contains("-Xint"))
            return null;
        boolean few = invocations < COMPILE_THRESHOLD;
        if (params.getMode() == Mode.SingleShotTime)
            return few ? COMPILE_THRESHOLD + " invocations or more, with -wi and -wbs" : null;
        IterationParams warmup = params.getWarmup();
        long millis = warmup.getCount() * warmup.getTime().convertTo(TimeUnit.MILLISECONDS);
        if (millis < WARMUP_SECONDS * 1000)
            return WARMUP_SECONDS + " s or more, with -wi and -w";
        return few && perInvocation < LONG_INVOCATION
            ? COMPILE_THRESHOLD + " invocations or more, not " + invocations + ", with -wi and -w"
            : null;
    }

    /** Over the iterations; empty where instructions were not counted. */
    private static DoubleSummaryStatistics instructionsPerOperation(Map<String, Object> benchmark)
    {
        DoubleSummaryStatistics statistics = new DoubleSummaryStatistics();
        Object metric = Json.object(benchmark.get("metrics")).get("instructions");
        Object runs = metric == null ? null : Json.object(metric).get("samples");
        if (runs != null)
            for (Object run : Json.array(runs))
                for (Object sample : Json.array(run))
                    if (sample instanceof Number)
                        statistics.accept(((Number)sample).doubleValue());
        return statistics;
    }
}
