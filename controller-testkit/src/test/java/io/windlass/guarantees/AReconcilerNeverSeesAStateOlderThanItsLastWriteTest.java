package io.windlass.guarantees;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kubernetes.client.openapi.models.V1ConfigMap;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import io.kubernetes.client.openapi.models.V1Secret;
import io.windlass.client.UnknownOutcomeException;
import io.windlass.client.Verb;
import io.windlass.controller.Context;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.health.KeyStatus;
import io.windlass.internal.Safeguard;
import io.windlass.resource.Kinds;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AReconcilerNeverSeesAStateOlderThanItsLastWriteTest extends OnAFakeCluster {
    private final List<String> seen = new ArrayList<>();

    @BeforeEach
    void lagTheWatches() {
        cluster.put(Widget.KIND, Widget.named("a", 1));
        network.lag(Widget.KIND, Duration.ofSeconds(3));
        network.lag(Kinds.CONFIG_MAP, Duration.ofSeconds(3));
    }

    private Result busyThenReady(Widget widget, Context<Widget> context) {
        seen.add(widget.phase());
        if (seen.size() == 1) {
            context.setStatus(new Widget.Status("Busy"));
            context.setStatus(new Widget.Status("Ready"));
        }
        return Result.after(Duration.ofSeconds(1));
    }

    @Test
    void afterBusyAndReadyNoReconcileSeesBusy() {
        start(this::busyThenReady);
        pass(10);

        assertThat(seen.subList(1, seen.size())).hasSizeGreaterThan(8).containsOnly("Ready");
    }

    @Test
    void withoutTheSafeguardItDoes() {
        start(managerOver(network).without(Safeguard.OWN_WRITES), this::busyThenReady);
        pass(10);

        assertThat(seen.subList(1, seen.size())).contains("");
    }

    @Test
    void indexesShowACreationAndADeletionAtOnceAndTheLateWatchUndoesNeither() {
        start((widget, context) -> {
            if (seen.isEmpty()) {
                V1ConfigMap doomed = context.create(Kinds.CONFIG_MAP, Widget.child("doomed"));
                context.create(Kinds.CONFIG_MAP, Widget.child("kept"));
                context.delete(Kinds.CONFIG_MAP, doomed);
            }
            seen.add(context.owned(Kinds.CONFIG_MAP).stream()
                    .map(child -> child.getMetadata().getName())
                    .toList()
                    .toString());
            return Result.after(Duration.ofSeconds(1));
        });
        pass(10);

        assertThat(seen).hasSizeGreaterThan(8).containsOnly("[kept]");
    }

    @Test
    void anUnknownOutcomeHoldsTheKeyUntilTheServerAnswers() {
        network.lag(Kinds.CONFIG_MAP, Duration.ofMinutes(1));
        network.afterWrite = request -> {
            network.down = true;
            throw new UnknownOutcomeException(request, "the reply was lost", null);
        };
        Manager manager = start((widget, context) -> {
            seen.add(context.owned(Kinds.CONFIG_MAP).size() + " children");
            context.create(Kinds.CONFIG_MAP, Widget.child("only"));
            return Result.done();
        });
        pass(20);
        assertThat(seen).containsExactly("0 children");
        assertThat(manager.controllers().get(0).statusOf(A).waitingFor())
                .containsExactly("creation of configmaps default/only");

        network.down = false;
        pass(35);

        assertThat(seen.subList(1, seen.size())).containsOnly("1 children");
        assertThat(network.sent(Verb.CREATE, Kinds.CONFIG_MAP)).hasSize(1);
    }

    @Test
    void unwatchedKindsAndDryRunsHoldNothing() {
        network.afterWrite = request -> {
            throw new UnknownOutcomeException(request, "the reply was lost", null);
        };

        Manager manager = start((widget, context) -> {
            V1ObjectMeta name = new V1ObjectMeta().namespace("default").name("x");
            assertThatThrownBy(() -> context.create(Kinds.SECRET, new V1Secret().metadata(name)))
                    .isInstanceOf(UnknownOutcomeException.class);
            assertThatThrownBy(
                            () -> context.client().dryRun().create(Kinds.CONFIG_MAP, new V1ConfigMap().metadata(name)))
                    .isInstanceOf(UnknownOutcomeException.class);
            seen.add("ran");
            return Result.done();
        });

        assertThat(seen).isNotEmpty();
        assertThat(manager.controllers().get(0).statusOf(A).state()).isEqualTo(KeyStatus.State.IDLE);
    }
}
