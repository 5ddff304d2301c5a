package org.perfwrap.jmh;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.ScalarResult;

/** One fork's events and ratios, under perfnorm's labels and units. */
final class SecondaryResults
{
    private SecondaryResults()
    {
    }

    /** The results for one benchmark. A metric without a value is left out, with a notice. */
    static List<ScalarResult> of(Map<String, Object> benchmark, boolean simulated)
    {
        List<ScalarResult> results = new ArrayList<>();
        Map<String, List<String>> remarks = new LinkedHashMap<>();
        Json.object(benchmark.get("metrics")).forEach((key, value) -> {
            Map<String, Object> metric = Json.object(value);
            /* Nobody has asked for these two, and a simulation never has them. */
            if (simulated && (key.equals("time") || key.equals("other-threads")))
                return;
            Object unit = "count".equals(metric.get("unit")) ? "#" : metric.get("unit");
            /* JMH's primary score already gives the time. */
            if (!key.equals("time"))
                add(results, simulated ? "simulated-" + key : key, metric.get("per_op"),
                    unit + "/op");
            String remark = remark(metric);
            if (remark != null)
                remarks.computeIfAbsent(remark, unused -> new ArrayList<>()).add(key);
        });
        remarks.forEach((remark, keys) -> Notices.once(remark + ": " + String.join(", ", keys)));
        Map<String, Object> derived = Json.object(benchmark.get("derived"));
        add(results, "CPI", derived.getOrDefault("cpi", derived.get("cpi:u")), "clks/insn");
        add(results, "IPC", derived.getOrDefault("ipc", derived.get("ipc:u")), "insns/clk");
        return results;
    }

    private static void add(List<ScalarResult> results, String label, Object value, String unit)
    {
        if (value instanceof Number)
            results.add(new ScalarResult(label, ((Number)value).doubleValue(), unit,
                                         AggregationPolicy.AVG));
    }

    /** Why a metric is missing or estimated, which JMH's table cannot show; otherwise null. */
    private static String remark(Map<String, Object> metric)
    {
        if (!(metric.get("per_op") instanceof Number))
            return "left out (" + metric.getOrDefault("reason", "no operations") + ")";
        if (!"estimated".equals(metric.get("status")))
            return null;
        return metric.containsKey("reason") ? "estimated (" + metric.get("reason") + ")"
                                            : "estimated";
    }
}
