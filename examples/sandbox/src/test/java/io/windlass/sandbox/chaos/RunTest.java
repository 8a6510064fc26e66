package io.windlass.sandbox.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class RunTest {
    private final Run run = new Run(line -> {}, Duration.ZERO);

    @Test
    void whatNeverHappensIsAViolationThatEndsEveryOtherWait() {
        run.guard(() -> run.await(() -> "a clone", () -> false));
        run.guard(() -> run.pause(Duration.ofDays(1)));

        assertThat(run.violations()).containsExactly("stuck for 0s, waiting for a clone");
    }

    @Test
    void aWaitIsStuckOnlyOnceItHasHadItsWholePatienceWithoutARestart() {
        AtomicInteger looks = new AtomicInteger();

        run.guard(() -> run.await(() -> "a clone", () -> {
            if (looks.incrementAndGet() <= 3) {
                run.apiServerRestarted();
            }
            return false;
        }));

        assertThat(looks.get()).isGreaterThan(3);
        assertThat(run.violations()).containsExactly("stuck for 0s, waiting for a clone");
    }

    @Test
    void aPartThatDiesFailsTheRun() {
        run.guard(() -> {
            throw new IllegalStateException("a slip");
        });

        assertThat(run.violations()).singleElement().asString().contains("a slip");
    }
}
