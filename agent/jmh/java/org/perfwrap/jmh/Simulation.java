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
        {"-Xbatch", "-Xbatch|-XX:[+-]BackgroundCompilation"}};
    private static final String[] FLAG_VARIABLES = {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS",
                                                    "_JAVA_OPTIONS"};
    /* Those that can change the code. Properties and paths often differ to no effect. */
    private static final String RECORDED_FLAG = "-(X(?!log)|[ed]s?a|Djmh\\.blackhole)[^/]*";

    private static final int WARMUP_SECONDS = 5, WARMUP_INVOCATIONS = 20_000;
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

    /** Why a benchmark's counts may be those of code that was yet to be compiled, or null. */
    static String warmupWarning(BenchmarkParams params, Map<String, Object> benchmark)
    {
        IterationParams warmup = params.getWarmup();
        String risk = ", so the JIT compiler may not have finished under Valgrind; raise ";
        if (iterationsDiffer(benchmark))
            return "its iterations differ by over 2%" + risk +
                "the warm-up, or -r if operations vary";
        if (userFlags(params).contains("-Xint"))
            return null;
        if (params.getMode() == Mode.SingleShotTime)
            return (long)warmup.getCount() * warmup.getBatchSize() < WARMUP_INVOCATIONS
                ? "the warm-up is under " + WARMUP_INVOCATIONS + " invocations" + risk + "-wbs"
                : null;
        long millis = warmup.getCount() * warmup.getTime().convertTo(TimeUnit.MILLISECONDS);
        return millis < WARMUP_SECONDS * 1000
            ? "the warm-up is under " + WARMUP_SECONDS + " s" + risk + "-wi or -w"
            : null;
    }

    private static boolean iterationsDiffer(Map<String, Object> benchmark)
    {
        Object metric = Json.object(benchmark.get("metrics")).get("instructions");
        Object runs = metric == null ? null : Json.object(metric).get("samples");
        if (runs == null || Json.array(runs).isEmpty())
            return false;
        DoubleSummaryStatistics samples = Json.array(Json.array(runs).get(0))
                                              .stream()
                                              .filter(each -> each instanceof Number)
                                              .mapToDouble(each -> ((Number)each).doubleValue())
                                              .summaryStatistics();
        return samples.getMax() > samples.getMin() * (1 + SPREAD_MAX);
    }
}
