package io.windlass.examples.apps;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.windlass.events.Event;
import io.windlass.resource.Kinds;
import io.windlass.resource.ObjectKey;
import io.windlass.testkit.fake.FakeInformers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What single reconciles do. */
class AppReconcileTest {
    private static final ObjectKey SHOP = ObjectKey.of("default", "shop");
    private static final ObjectKey KEYS = SHOP.sibling("shop-keys");

    private final StandInZone zone = new StandInZone();
    private final FakeInformers informers = FakeInformers.of(manager -> AppController.register(manager, zone, 1));

    @BeforeEach
    void createTheApp() {
        informers.load(Path.of("app.yaml"));
    }

    @Test
    void theFinalizerComesBeforeEveryChildAndASecondReconcileWritesNothing() {
        assertThat(informers.reconcile(SHOP).summary())
                .containsExactly(
                        "patch apps default/shop",
                        "apply configmaps default/shop",
                        "apply deployments default/shop",
                        "apply poddisruptionbudgets default/shop",
                        "apply services default/shop",
                        "patch apps/status default/shop");
        assertThat(informers.reconcile(SHOP).writes()).isEmpty();
    }

    @Test
    void aChangedSecretWakesTheAppAndRollsItsPods() {
        becomeReady();
        String before = informers.get(Rollout.KIND, SHOP).revision();

        informers.update(Secret.KIND, KEYS, Samples::rotated);

        assertThat(informers.queued(App.KIND)).containsExactly(SHOP);
        assertThat(informers.reconcile(SHOP).events()).extracting(Event::reason).containsExactly("Rolling");
        assertThat(informers.get(Rollout.KIND, SHOP).revision()).isNotEqualTo(before);
        assertThat(reason()).isEqualTo("Progressing");
    }

    @Test
    void aLabelOnTheSecretRollsNothing() {
        becomeReady();

        informers.update(Secret.KIND, KEYS, old -> new Secret(old.metadata().withLabel("team", "web"), old.data()));

        assertThat(informers.reconcile(SHOP).writes()).isEmpty();
    }

    @Test
    void aMissingSecretIsReportedAndThePodsAreLeftAlone() {
        becomeReady();

        informers.delete(Secret.KIND, KEYS);

        assertThat(informers.reconcile(SHOP).summary()).containsExactly("patch apps/status default/shop");
        assertThat(reason()).isEqualTo("NoSecret");
        assertThat(zone.records).containsOnlyKeys(SHOP);
    }

    @Test
    void somebodyElsesNamesakeIsReportedAndNotTakenOver() {
        informers.load("{apiVersion: v1, kind: ConfigMap, metadata: {name: shop}, data: {theirs: x}}");

        assertThat(informers.reconcile(SHOP).exception()).hasMessageContaining("the name is taken");

        assertThat(reason()).isEqualTo("Refused");
        assertThat(informers.get(Kinds.CONFIG_MAP, SHOP).getData()).containsOnlyKeys("theirs");
    }

    @Test
    void anAppStaysUntilItsRecordIsGone() {
        becomeReady();
        var working = zone.caller;
        zone.caller = (description, effect) -> {
            throw new UncheckedIOException(new IOException("the zone is down"));
        };
        informers.delete(App.KIND, SHOP);

        assertThat(informers.reconcile(SHOP).exception()).hasMessage("the zone is down");
        assertThat(informers.cluster().find(App.KIND, SHOP)).isPresent();

        zone.caller = working;
        informers.reconcile(SHOP);

        assertThat(informers.cluster().find(App.KIND, SHOP)).isEmpty();
        assertThat(zone.records).isEmpty();
    }

    @Test
    void aRecordWithoutAnAppIsSweptUp() {
        ObjectKey stray = SHOP.sibling("stray");
        zone.records.put(stray, "192.0.2.9");

        informers.advance(AppController.RECHECK);

        assertThat(informers.queued(App.KIND)).contains(stray);
        informers.reconcile(stray);
        assertThat(zone.records).isEmpty();
    }

    private void becomeReady() {
        informers.reconcile(SHOP);
        informers.update(Rollout.KIND, SHOP, old -> new Rollout(old.metadata(), old.spec(), Samples.completed(old)));
        informers.reconcile(SHOP);
        assertThat(reason()).isEqualTo("NoAddress");
        informers.update(Kinds.SERVICE, SHOP, service -> service.status(Samples.reachableAt("192.0.2.1")));
        informers.reconcile(SHOP);
        informers.deliverAll();
        informers.reconcile(SHOP);
        assertThat(reason()).isEqualTo("Available");
        assertThat(zone.records).containsExactly(entry(SHOP, "192.0.2.1"));
        assertThat(informers.queued(App.KIND)).isEmpty();
    }

    private String reason() {
        return informers.get(App.KIND, SHOP).conditions().get(0).reason();
    }
}
