package org.perfwrap.jmh;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The file of {@code output=FILE}: all measured forks so far, pooled by the launcher. */
final class Output
{
    private final Path file;
    private final Launcher launcher;
    private final List<Fork> forks = new ArrayList<>();
    private final List<String> losses = new ArrayList<>();
    private final Map<String, Set<String>> simulations = new TreeMap<>(); // each setting's values
    private boolean stale;

    Output(Path file, Launcher launcher)
    {
        this.file = file;
        this.launcher = launcher;
    }

    void add(Fork fork)
    {
        forks.add(fork);
        for (String key : fork.simulation.keySet())
            simulations.computeIfAbsent(key, unused -> new TreeSet<>())
                .add(fork.simulation.get(key).toString());
        stale = true;
    }

    void addLoss(String warning)
    {
        losses.add(warning);
        stale = true;
    }

    /**
     * Brings the file up to date. False if that failed, and the forks' own files are all there is.
     */
    boolean write()
    {
        if (!stale)
            return true;
        if (forks.isEmpty()) {
            Notices.once(file + " was not written, since no fork left a result");
            return true;
        }
        try {
            while (!losses.isEmpty())
                forks.get(0).recordLoss(losses.remove(0));
            shareSimulation();
            launcher.pool(forks, file);
            stale = false;
        } catch (IOException e) {
            Notices.once("cannot write " + file + ": " + e.getMessage());
        }
        return !stale;
    }

    /** Benchmarks may each have flags of their own, which the launcher would take for a mistake. */
    private void shareSimulation() throws IOException
    {
        Map<String, Object> joined = new TreeMap<>();
        simulations.forEach((key, values) -> joined.put(key, String.join(" + ", values)));
        for (Fork fork : forks)
            if (!fork.simulation.isEmpty() && !fork.simulation.equals(joined))
                fork.recordSimulation(joined);
    }
}
