package io.windlass.testkit.simulation;

import java.util.stream.Stream;
import org.junit.platform.commons.annotation.Testable;
import org.junit.platform.commons.support.AnnotationSupport;

/** Words the command that runs one seed of the test that is running. */
final class ReplayLine {
    private ReplayLine() {}

    static String forCurrentTest(long seed) {
        String test = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .walk(frames -> frames.filter(ReplayLine::isTest).findFirst())
                .map(frame -> " -Dtest='" + frame.getClassName() + "#" + frame.getMethodName() + "'"
                        + " -Dsurefire.failIfNoSpecifiedTests=false")
                .orElse("");
        return "mvn test -Dwindlass.seed=" + seed + test;
    }

    private static boolean isTest(StackWalker.StackFrame frame) {
        return Stream.of(frame.getDeclaringClass().getDeclaredMethods())
                .filter(method -> method.getName().equals(frame.getMethodName()))
                .anyMatch(method -> AnnotationSupport.isAnnotated(method, Testable.class));
    }
}
