package org.perfwrap.jmh;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.perfwrap.jmh.Options.Key;

/** One fork's files. The launcher writes its result, which the host then puts into JMH's terms. */
final class Fork
{
    final BenchmarkParams params;
    final boolean warmup, last; // of its benchmark
    final Path file, journal;
    final Path mapLink; // the agent points it at the JVM's perf map
    final Map<String, Object> simulation = new TreeMap<>(); // the JVM's part of those settings
    private final Options options;

    /** The index counts a benchmark's forks from 0, warm-up forks included. */
    Fork(BenchmarkParams params, int index, Options options, Path file)
    {
        this.params = params;
        this.options = options;
        this.file = file;
        warmup = index < params.getWarmupForks();
        last = index == params.getWarmupForks() + params.getForks() - 1;
        journal = file.resolveSibling(file.getFileName() + ".journal");
        mapLink = file.resolveSibling(file.getFileName() + ".map");
    }

    /** For when the launcher has read it. JMH does not tell the pid of a fork that fails. */
    void deleteMap()
    {
        try {
            Files.delete(Files.readSymbolicLink(mapLink));
        } catch (IOException noMap) {
            return;
        }
    }

    /** The benchmark's name and its parameters, in a fixed order. */
    String title()
    {
        return params.getBenchmark() + (parameters().isEmpty() ? "" : " " + parameters());
    }

    private Map<String, Object> parameters()
    {
        Map<String, Object> parameters = new TreeMap<>();
        for (String key : params.getParamsKeys())
            parameters.put(key, params.getParam(key));
        return parameters;
    }

    /** What else sets a benchmark apart; the launcher reads JMH's own reports by the same rule. */
    private Map<String, Object> settings()
    {
        Map<String, Object> settings = new TreeMap<>();
        if (params.getMode() != Mode.AverageTime)
            settings.put("mode", params.getMode().shortLabel());
        if (params.getThreads() > 1)
            settings.put("threads", String.valueOf(params.getThreads()));
        return settings;
    }

    /**
     * Gives the file JMH's name, parameters and operations. Returns the benchmark's entry, or null
     * where nothing was measured; a whole JVM's counts never stand in for it.
     */
    Map<String, Object> settle(boolean failed) throws IOException
    {
        Map<String, Object> result = Json.read(file);
        /* The launcher names the runtime of JMH's own reports in the same words. */
        Json.object(result.get("host"))
            .put("runtime", "JVM " + params.getVmVersion() + " (" + params.getVmName() + ")");
        List<Object> benchmarks = Json.array(result.get("benchmarks"));
        double clippedOps = options.clips() ? clippedOperations() : Double.NaN;
        String edges = options.clips() ? "clipped" : "marked";
        benchmarks.removeIf(
            each -> clippedOps == 0 || !edges.equals(Json.object(each).get("edges")));
        Map<String, Object> own = null;
        for (Object each : benchmarks) {
            /* Any others come from marks that the benchmark makes itself. */
            Map<String, Object> benchmark = Json.object(each);
            benchmark.put("params", parameters());
            benchmark.put("jmh", settings());
            if (options.clips() || params.getBenchmark().equals(benchmark.get("name")))
                own = benchmark;
        }
        if (own != null) {
            own.put("name", params.getBenchmark());
            own.put("ops_source", options.clips() ? "harness" : "marks");
            scaleOperations(own, options.clips()
                                     ? clippedOps / ((Number)own.get("ops")).doubleValue()
                                     : 1.0 / MarkedIterations.partsPerOperation(params));
        }
        List<Object> warnings = Json.array(result.get("warnings"));
        if (own != null && options.clips())
            warnings.add("delay and length clip the whole JVM by time, so fixtures count and the "
                         + "operations are estimated; leave both out for exact counts");
        if (options.simulates())
            describeSimulation(result, own);
        warnings.forEach(warning -> show(warning.toString()));
        if (failed || own == null) {
            String warning = title() + ": " + shortfall(failed);
            Notices.once(warning);
            warnings.add(warning);
            result.put("complete", false);
        }
        Json.write(file, result);
        return own;
    }

    private void describeSimulation(Map<String, Object> result, Map<String, Object> benchmark)
        throws IOException
    {
        simulation.put("jvm", params.getVmVersion() + " (" + params.getVmName() + ")");
        simulation.put("jmh", params.getJmhVersion());
        simulation.put("jvm_flags", Simulation.flags(params));
        Map<String, Object> facts = Files.exists(journal) ? Json.read(journal) : new TreeMap<>();
        if (!facts.isEmpty())
            simulation.put(SimulatedIterations.OOPS, facts.get(SimulatedIterations.OOPS));
        simulation.put("scope", "tree".equals(options.text(Key.SCOPE)) ? "tree" : "thread");
        Json.object(result.computeIfAbsent("simulation", key -> new TreeMap<>()))
            .putAll(simulation);
        if (benchmark != null && !facts.isEmpty())
            for (String warning : Simulation.warnings(params, benchmark, facts))
                Json.array(result.get("warnings")).add(title() + ": " + warning);
    }

    /** Forks repeat a warning with other figures. Digits in the benchmark's name are no figures. */
    private void show(String warning)
    {
        String about = warning.contains(params.getBenchmark()) ? params.getBenchmark() : "";
        Notices.once(about + warning.replaceAll("[0-9.]+", "0"), warning);
    }

    private String shortfall(boolean failed)
    {
        if (failed)
            return "a fork did not finish; only the iterations that it completed are counted";
        return options.clips() ? "no operation fell inside the window; choose a shorter delay"
                               : "no measured iteration of a fork reached the launcher";
    }

    private double clippedOperations() throws IOException
    {
        if (!Files.exists(journal))
            return 0;
        double fromNanos = options.delayMillis(params) * 1e6;
        long lengthMillis = options.millis(Key.LENGTH);
        double toNanos = lengthMillis > 0 ? fromNanos + lengthMillis * 1e6 : Double.MAX_VALUE;
        return ClippedIterations.operations(journal, fromNanos, toNanos);
    }

    private static void scaleOperations(Map<String, Object> benchmark, double factor)
    {
        if (factor == 1)
            return;
        scale(benchmark, factor, "ops", "window_ops");
        for (Object metric : Json.object(benchmark.get("metrics")).values()) {
            scale(Json.object(metric), factor, "ops");
            scale(Json.object(metric), 1 / factor, "per_op", "samples", "bounds");
        }
    }

    private static void scale(Map<String, Object> object, double factor, String... keys)
    {
        for (String key : keys)
            object.computeIfPresent(key, (unused, value) -> scaled(value, factor));
    }

    private static Object scaled(Object value, double factor)
    {
        if (value instanceof Number)
            return ((Number)value).doubleValue() * factor;
        Json.array(value).replaceAll(element -> scaled(element, factor));
        return value;
    }

    /** Replaces the JVM's part of the simulation's settings. */
    void recordSimulation(Map<String, Object> settings) throws IOException
    {
        Map<String, Object> result = Json.read(file);
        Json.object(result.get("simulation")).putAll(settings);
        Json.write(file, result);
        simulation.putAll(settings);
    }

    /** Records the loss of another fork, which left no file to say so itself. */
    void recordLoss(String warning) throws IOException
    {
        Map<String, Object> result = Json.read(file);
        result.put("complete", false);
        Json.array(result.get("warnings")).add(warning);
        Json.write(file, result);
    }
}
