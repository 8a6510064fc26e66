package io.windlass.daemon;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;

/** How a run in this JVM ended. */
record Outcome(int status, String out, String err) {
    static Outcome of(Daemon daemon, Map<String, String> environment, String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = daemon.run(List.of(arguments), environment, new PrintWriter(out), new PrintWriter(err));
        return new Outcome(status, out.toString(), err.toString());
    }

    static Outcome of(String... arguments) {
        return of(SampleDaemon.daemon(new SampleDaemon.Options()), Map.of(), arguments);
    }
}
