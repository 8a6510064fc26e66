package io.windlass.testkit.fake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.windlass.time.Cancellable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SimulatedSchedulerTest {
    private final SimulatedScheduler scheduler = new SimulatedScheduler();
    private final List<String> ran = new ArrayList<>();

    private Cancellable note(int seconds, String name) {
        return scheduler.schedule(
                Duration.ofSeconds(seconds),
                () -> ran.add(name + scheduler.since(0).toSeconds()));
    }

    @Test
    void tasksRunByDueTimeAndThenInOrder() {
        note(2, "c");
        note(1, "a");
        note(1, "b");
        note(1, "cancelled").cancel();
        note(4, "later");
        scheduler.advance(Duration.ofSeconds(3));
        assertThat(ran).containsExactly("a1", "b1", "c2");
        assertThat(scheduler.now()).isEqualTo(SimulatedScheduler.START.plusSeconds(3));
    }

    @Test
    void aTaskThatBlocksLetsOthersRunAndTheClockNeverGoesBack() {
        scheduler.execute(() -> scheduler.advance(Duration.ofSeconds(5)));
        note(2, "a");
        scheduler.advance(Duration.ofSeconds(1));
        assertThat(ran).containsExactly("a2");
        assertThat(scheduler.since(0)).hasSeconds(5);
    }

    @Test
    void skippedTasksRunLate() {
        note(1, "a");
        scheduler.skip(Duration.ofSeconds(9));
        assertThat(ran).isEmpty();
        scheduler.runDue();
        assertThat(ran).containsExactly("a9");
    }

    @Test
    void aTaskThatAlwaysComesBackAtOnceFailsTheTest() {
        scheduler.execute(this::again);
        assertThatThrownBy(scheduler::runDue).hasMessageContaining("time cannot pass");
    }

    private void again() {
        scheduler.execute(this::again);
    }
}
