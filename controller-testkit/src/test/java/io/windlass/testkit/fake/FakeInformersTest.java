package io.windlass.testkit.fake;

import static io.windlass.testkit.fake.Mirror.COPIES;
import static io.windlass.testkit.fake.Mirror.KEY;
import static io.windlass.testkit.fake.Mirror.SOURCE;
import static io.windlass.testkit.fake.Mirror.SOURCES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.windlass.controller.Attempt;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.events.Event;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.mockito.Mockito;

class FakeInformersTest {
    private final FakeInformers informers = FakeInformers.of(Mirror::declare);

    @Test
    void anOutcomeHoldsTheWritesEventsAndResultOfOneReconcile() {
        informers.load(SOURCE);
        assertThat(informers.cluster().list(COPIES)).isEmpty();
        Outcome first = informers.reconcile("default/a");
        assertThat(first.summary()).containsExactly("create secrets default/a");
        assertThat(first.created(COPIES)).containsExactly(informers.get(COPIES, KEY));
        assertThat(first.events()).containsExactly(Event.normal("Copied", "made the copy"));
        assertThat(first.result()).isEqualTo(Result.after(Mirror.PERIOD));
        Outcome second = informers.reconcile(KEY);
        assertThat(second.writes()).isEmpty();
        assertThat(second.events()).isEmpty();
    }

    @Test
    void aCacheHearsEachChangeOnlyWhenItIsDelivered() {
        informers.cluster().load(SOURCE);
        informers.cluster().client().delete(SOURCES, KEY);
        informers.advance(Duration.ofMinutes(10));
        informers.deliver(COPIES);
        assertThat(informers.manager().caches().list(SOURCES)).isEmpty();
        assertThat(informers.deliverNext(SOURCES)).isTrue();
        assertThat(informers.manager().caches().list(SOURCES)).hasSize(1);
        assertThat(informers.deliverNext(SOURCES)).isTrue();
        assertThat(informers.manager().caches().list(SOURCES)).isEmpty();
        assertThat(informers.deliverNext(SOURCES)).isFalse();
    }

    @Test
    void eventsAndTimersQueueKeys() {
        informers.load(SOURCE);
        informers.reconcile(KEY);
        informers.reconcile(KEY);
        informers.advance(Mirror.PERIOD.minusMillis(1));
        assertThat(informers.queued(SOURCES)).isEmpty();
        informers.advance(Duration.ofMillis(1));
        assertThat(informers.queued(SOURCES)).containsExactly(KEY);
        informers.reconcile(KEY);
        informers.delete(COPIES, KEY);
        assertThat(informers.queued(SOURCES)).containsExactly(KEY);
    }

    @Test
    void anOwnerThatLosesTheSameChildTwiceIsLookedUpOnTheServer() {
        informers.load(SOURCE);
        informers.reconcile(KEY);
        informers.cluster().client().delete(SOURCES, KEY);
        informers.delete(COPIES, KEY);
        assertThat(informers.reconcile(KEY).created(COPIES)).hasSize(1);
        informers.delete(COPIES, KEY);
        assertThat(informers.reconcile(KEY).attempt()).isInstanceOf(Attempt.Skipped.class);
    }

    @Test
    void askingForTheResultOfAReconcileThatThrewFailsWithItsCause() {
        informers.load(SOURCE);
        informers.cluster().admit(COPIES, review -> {
            throw review.denied("no secrets here");
        });
        Outcome outcome = informers.reconcile(KEY);
        assertThat(outcome.exception()).hasMessageContaining("no secrets here");
        assertThatThrownBy(outcome::result).isInstanceOf(AssertionError.class).hasCause(outcome.exception());
    }

    @Test
    void withSeveralControllersOneMustBeNamed() {
        FakeInformers both = FakeInformers.of(manager -> {
            Mirror.declare(manager);
            manager.controller(COPIES).reconcile((copy, context) -> Result.waiting());
        });
        both.load(SOURCE);
        assertThatThrownBy(() -> both.reconcile(KEY)).hasMessageContaining("[configmap-controller, secret-controller]");
        both.reconcile("configmap-controller", KEY);
        assertThat(both.reconcile(COPIES, KEY).result()).isEqualTo(Result.waiting());
    }

    @Test
    void aMockCanStandForWhatIsOutsideTheCluster() {
        Runnable backup = Mockito.mock(Runnable.class);
        FakeInformers withMock = FakeInformers.of(manager -> declareBackups(manager, backup));
        withMock.load(SOURCE);
        withMock.reconcile(KEY);
        Mockito.verify(backup).run();
    }

    private static void declareBackups(Manager manager, Runnable service) {
        manager.controller(SOURCES).reconcile((source, context) -> {
            service.run();
            return Result.done();
        });
    }
}
