package org.perfwrap.jmh;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.perfwrap.internal.Agent;

/**
 * What JMH's generated classes call on the worker threads, once the agent has patched them: see
 * class_patch.h. Public only for their sake.
 */
public final class Hooks
{
    private static final String WRAPPER_SUFFIX = "$perfwrap";
    private static final Method IS_VIRTUAL = findIsVirtual();

    /*
     * The main thread sets these between iterations, and JMH's executor carries them to the
     * workers. Without a name, no marks are made.
     */
    private static byte[] name;
    private static int flags;
    private static final List<Loop> LOOPS = new ArrayList<>();
    private static long firstStartNanos;
    static boolean sawInvocationFixtures;

    /** One worker's measured loop, which has come to its end. */
    static final class Loop
    {
        final long startNanos = firstStartNanos, endNanos = System.nanoTime();
        final long invocations; // in the modes Throughput and AverageTime

        Loop(Object rawResults)
        {
            /* By reflection, since the field is a long in some releases and a double in others. */
            try {
                invocations =
                    (long)rawResults.getClass().getField("measuredOps").getDouble(rawResults);
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    private Hooks()
    {
    }

    public static void begin(boolean hasInvocationFixtures)
    {
        synchronized (LOOPS) {
            sawInvocationFixtures |= hasInvocationFixtures;
            if (firstStartNanos == 0)
                firstStartNanos = System.nanoTime();
            /* It could end on another carrier thread, whose counters are not these. */
            if (onVirtualThread())
                name = null;
        }
        if (name != null)
            Agent.open(name, hasInvocationFixtures ? flags | Agent.PAUSED : flags);
    }

    public static void end(Object rawResults)
    {
        if (name != null)
            Agent.end(0);
        synchronized (LOOPS) {
            LOOPS.add(new Loop(rawResults));
        }
    }

    /* These two mark outside the stretch that JMH times, to keep the marks out of its score. */

    public static long resumeTime()
    {
        if (name != null)
            Agent.resume();
        return System.nanoTime();
    }

    public static long pauseTime()
    {
        long now = System.nanoTime();
        if (name != null)
            Agent.pause();
        return now;
    }

    /** Sets the window that the next iteration's workers open; with a null name, none. */
    static void prepare(byte[] windowName, int windowFlags)
    {
        name = windowName;
        flags = windowFlags;
        firstStartNanos = 0;
        LOOPS.clear();
    }

    static List<Loop> loops()
    {
        return LOOPS;
    }

    /** False where the workers turned out to be virtual threads. */
    static boolean marked()
    {
        return name != null;
    }

    static boolean patched(BenchmarkParams benchmark)
    {
        String target = benchmark.generatedBenchmark();
        try {
            Class<?> generated = Class.forName(target.substring(0, target.lastIndexOf('.')));
            for (Method method : generated.getDeclaredMethods())
                if (method.getName().endsWith(WRAPPER_SUFFIX))
                    return true;
            return false;
        } catch (ClassNotFoundException e) {
            return false;
        }
    }

    /** Why the agent left the last generated class as it was. */
    static native String lastRefusal();

    /** When this process started, on the clock of System.nanoTime. */
    static native long execTime();

    private static Method findIsVirtual()
    {
        try {
            return Thread.class.getMethod("isVirtual");
        } catch (NoSuchMethodException e) {
            return null;
        }
    }

    private static boolean onVirtualThread()
    {
        try {
            return IS_VIRTUAL != null && (Boolean)IS_VIRTUAL.invoke(Thread.currentThread());
        } catch (ReflectiveOperationException e) {
            return false;
        }
    }
}
