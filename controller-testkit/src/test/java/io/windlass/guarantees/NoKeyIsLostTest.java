package io.windlass.guarantees;

import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.client.UnknownOutcomeException;
import io.windlass.client.Verb;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.health.KeyStatus;
import io.windlass.resource.Kinds;
import io.windlass.testkit.fake.SimulatedScheduler;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class NoKeyIsLostTest extends OnAFakeCluster {
    @Test
    void retriesNeverGiveUpAndTheKeySaysWhyItWaits() {
        AtomicInteger attempts = new AtomicInteger();
        cluster.put(Widget.KIND, Widget.named("a", 1));
        Manager manager = start((widget, context) -> {
            if (attempts.incrementAndGet() <= 100) {
                throw new IOException("not yet");
            }
            context.setStatus(new Widget.Status("Ready"));
            return Result.done();
        });
        pass(60);
        KeyStatus status = manager.controllers().get(0).statusOf(A);
        assertThat(status.state()).isEqualTo(KeyStatus.State.BACKING_OFF);
        assertThat(status.lastError()).contains("not yet");

        pass(3000);

        assertThat(cluster.get(Widget.KIND, A).phase()).isEqualTo("Ready");
        assertThat(manager.controllers().get(0).busyKeys()).isEmpty();
    }

    @Test
    void aNullResultIsRetriedLikeAnyFailure() {
        AtomicInteger attempts = new AtomicInteger();
        cluster.put(Widget.KIND, Widget.named("a", 1));

        start((widget, context) -> attempts.incrementAndGet() == 1 ? null : Result.done());
        pass(1);

        assertThat(attempts).hasValue(2);
    }

    @Test
    void anEditOfTheSpecWhileWeWriteTheStatusIsReconciled() {
        cluster.put(Widget.KIND, Widget.named("a", 1));

        start((widget, context) -> {
            cluster.client().update(Widget.KIND, A, current -> current.resized(2));
            context.setStatus(new Widget.Status("size " + widget.spec().size()));
            return Result.done();
        });
        pass(1);

        assertThat(cluster.get(Widget.KIND, A).phase()).isEqualTo("size 2");
    }

    @Test
    void aFreshChangeGoesBeforeTheFirstList() {
        IntStream.range(0, 200).forEach(i -> cluster.put(Widget.KIND, Widget.named("old-" + i, 1)));
        List<String> order = new ArrayList<>();

        start((widget, context) -> {
            order.add(context.key().name());
            if (order.size() == 1) {
                cluster.client().create(Widget.KIND, Widget.named("fresh", 1));
            }
            return Result.done();
        });

        assertThat(order).hasSize(201).doesNotHaveDuplicates();
        // Two workers go on while the event is on its way. In order of arrival it would be the 201st.
        assertThat(order.indexOf("fresh")).isLessThan(10);
    }

    @Test
    void aResyncAndARequestedDelayEachBringTheKeyBack() {
        cluster.put(Widget.KIND, Widget.named("a", 1));
        List<Long> seconds = new ArrayList<>();

        start(
                managerOver(network).caches(options -> options.resyncEvery(Duration.ofSeconds(100))),
                (widget, context) -> {
                    seconds.add(Duration.between(SimulatedScheduler.START, context.now())
                            .toSeconds());
                    return context.now().equals(SimulatedScheduler.START)
                            ? Result.after(Duration.ofSeconds(7))
                            : Result.done();
                });
        pass(120);

        assertThat(seconds.stream().distinct())
                .hasSize(3)
                .startsWith(0L, 7L)
                .last()
                .matches(at -> at >= 100);
    }

    @Test
    void aWriteThatKeepsFailingWithAServerErrorBacksOff() {
        cluster.put(Widget.KIND, Widget.named("a", 1));
        cluster.onRequest(request -> {
            if (request.verb() == Verb.CREATE) {
                throw new UnknownOutcomeException(request, "a webhook is down", null);
            }
        });

        start((widget, context) -> {
            context.create(Kinds.CONFIG_MAP, Widget.child("c"));
            return Result.done();
        });
        pass(300);

        assertThat(network.sent(Verb.CREATE, Kinds.CONFIG_MAP)).hasSizeBetween(15, 30);
    }
}
