package io.windlass.time;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class SystemSchedulerTest {
    @Test
    void aSuccessorTakesOverTheThreadAndNotItsInterrupt() throws Exception {
        CompletableFuture<Boolean> sameAndClear = new CompletableFuture<>();
        try (Scheduler scheduler = Scheduler.system()) {
            scheduler.execute(() -> {
                Thread first = Thread.currentThread();
                scheduler.continueWith(
                        () -> sameAndClear.complete(Thread.currentThread() == first && !first.isInterrupted()));
                first.interrupt();
            });

            assertThat(sameAndClear.get(1, MINUTES)).isTrue();
        }
    }

    @Test
    void noSuccessorIsLostToAnErrorToASiblingOrToAForeignCaller() throws Exception {
        CompletableFuture<Boolean> afterError = new CompletableFuture<>();
        CompletableFuture<Boolean> sibling = new CompletableFuture<>();
        try (Scheduler scheduler = Scheduler.system()) {
            scheduler.continueWith(() -> {
                scheduler.continueWith(() -> afterError.complete(true));
                scheduler.continueWith(() -> sibling.complete(true));
                Thread.currentThread().setUncaughtExceptionHandler((thread, expected) -> {});
                throw new LinkageError("ends the thread");
            });

            assertThat(afterError.get(1, MINUTES)).isTrue();
            assertThat(sibling.get(1, MINUTES)).isTrue();
        }
    }
}
