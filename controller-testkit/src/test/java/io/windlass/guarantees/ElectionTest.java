package io.windlass.guarantees;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.windlass.client.Request;
import io.windlass.client.Verb;
import io.windlass.election.ElectionStatus;
import io.windlass.election.Elector;
import io.windlass.election.ElectorBuilder;
import io.windlass.election.LeaderRecord;
import io.windlass.election.Lock;
import io.windlass.election.LockKind;
import io.windlass.election.Timing;
import io.windlass.events.Event;
import io.windlass.json.Json;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ElectionTest extends OnAFakeCluster {
    private final Network other = new Network(cluster, "second");
    private final List<String> heard = new ArrayList<>();

    private Elector started(ElectorBuilder builder) {
        Elector elector = builder.build();
        elector.start();
        pass(0);
        return elector;
    }

    @ParameterizedTest
    @EnumSource
    void oneLeadsAndHandsOverWithOnlyGetCreateAndUpdate(LockKind kind) {
        Elector first = started(
                electorOver(network, "first").lockKind(kind).withoutWatch().withoutEvents());
        Elector second = started(electorOver(other, "second")
                .lockKind(kind)
                .withoutWatch()
                .withoutEvents()
                .onNewLeader(heard::add));
        pass(100);
        assertThat(first.isLeading()).isTrue();
        assertThat(second.status()).isEqualTo(new ElectionStatus(ElectionStatus.State.STANDBY, "first", ""));

        first.close();
        pass(2);

        assertThat(second.isLeading()).isTrue();
        assertThat(heard).containsExactly("first", "second");
        assertThat(new Lock(cluster.client(), kind, LOCK)
                        .read()
                        .orElseThrow()
                        .record()
                        .transitions())
                .isEqualTo(1);
        assertThat(Stream.concat(network.requests.stream(), other.requests.stream()))
                .extracting(Request::verb)
                .containsOnly(Verb.GET, Verb.CREATE, Verb.UPDATE);
    }

    @Test
    void closingFromACallbackEndsWithTheLease() {
        List<Elector> self = new ArrayList<>();
        self.add(started(electorOver(network, "first").onStopped(() -> {
            self.get(0).close();
            heard.add("closed");
        })));

        cluster.client().delete(Kinds.LEASE, LOCK);
        pass(30);

        assertThat(heard).containsExactly("closed");
    }

    @Test
    void theOlderLocksHoldClientGosRecord() {
        started(electorOver(network, "first").lockKind(LockKind.CONFIGMAPS));

        assertThat(Json.parse(Metadata.of(cluster.get(Kinds.CONFIG_MAP, LOCK))
                        .annotation("control-plane.alpha.kubernetes.io/leader")
                        .orElseThrow()))
                .isEqualTo(Json.parse("""
                        {"holderIdentity":"first","leaseDurationSeconds":15,"acquireTime":"2030-01-01T00:00:00Z",
                         "renewTime":"2030-01-01T00:00:00Z","leaderTransitions":0}"""));
    }

    @Test
    void theHoldersLeaseIsWaitedOutAndNotOurOwnOrItsTimestamps() {
        new Lock(cluster.client(), LockKind.LEASES, LOCK)
                .create(new LeaderRecord("slow", Duration.ofSeconds(60), Instant.EPOCH, Instant.EPOCH, 0));
        Elector elector = started(electorOver(network, "first")
                .timing(new Timing(Duration.ofSeconds(3), Duration.ofSeconds(2), Duration.ofSeconds(1))));

        pass(59.9);
        assertThat(elector.isLeading()).isFalse();
        pass(0.2);
        assertThat(elector.isLeading()).isTrue();
    }

    @Test
    void aLeaseWithAnEmptySpecIsFreeAndTheDefaultIdentityIsUnique() {
        cluster.load("{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: lock}}");

        Elector elector = started(Elector.builder(network, LOCK).scheduler(cluster.scheduler()));

        assertThat(elector.isLeading()).isTrue();
        assertThat(elector.identity()).matches(".+_[-0-9a-f]{36}");
        assertThat(cluster.events())
                .containsExactly(Event.normal("LeaderElection", elector.identity() + " became leader"));
    }

    @Test
    void twoReplicasThatWereGivenOneNameDoNotBothLead() {
        Elector first = started(electorOver(network, "same"));
        Elector second = started(electorOver(other, "same"));
        pass(60);

        assertThat(List.of(first.isLeading(), second.isLeading())).containsExactly(true, false);
    }

    @Test
    void aDeletedLockIsWaitedOutSinceItsHolderDoesNotKnow() {
        Elector first = started(electorOver(network, "first"));
        Elector second = started(electorOver(other, "second"));
        network.down = true;
        cluster.client().delete(Kinds.LEASE, LOCK);

        for (int i = 0; i < 200; i++) {
            pass(0.1);
            assertThat(first.isLeading() && second.isLeading()).isFalse();
        }
        assertThat(second.isLeading()).isTrue();
    }

    @Test
    void aLostReplyToARenewalDoesNotEndTheTerm() {
        Elector elector = started(electorOver(network, "first").onStopped(() -> heard.add("stopped")));

        cluster.loseNextReply(request -> request.verb() == Verb.UPDATE);
        pass(60);

        assertThat(elector.isLeading()).isTrue();
        assertThat(heard).isEmpty();
    }

    @Test
    void aStandbyThatIsToldToStopStartsNoLeaderOnlyWork() {
        Elector first = started(electorOver(network, "first"));
        Elector second = started(electorOver(other, "second")
                .onStarted(term -> heard.add("started"))
                .onStopped(() -> heard.add("stopped")));

        second.close();
        first.close();
        pass(60);

        assertThat(heard).isEmpty();
        assertThat(cluster.writesBy("second")).isEmpty();
    }

    @Test
    void theLockIsReleasedOnlyAfterTheWorkHasStopped() {
        Elector elector = started(electorOver(network, "first")
                .onStopped(
                        () -> heard.add(cluster.get(Kinds.LEASE, LOCK).getSpec().getHolderIdentity())));

        elector.close();

        assertThat(heard).containsExactly("first");
        assertThat(cluster.get(Kinds.LEASE, LOCK).getSpec().getHolderIdentity()).isEmpty();
    }

    @Test
    void aLeaderWhoseStartThrowsGivesUpTheLock() {
        Elector elector = started(electorOver(network, "first").onStarted(term -> {
            throw new IllegalStateException("a bug in the callback");
        }));
        pass(1);

        assertThat(elector.status().state()).isEqualTo(ElectionStatus.State.STOPPED);
        assertThat(cluster.get(Kinds.LEASE, LOCK).getSpec().getHolderIdentity()).isEmpty();
    }

    @Test
    void anUnreachableLockIsToldFromAnotherReplicasLeading() {
        network.down = true;

        ElectionStatus status = started(electorOver(network, "first")).status();

        assertThat(status.state()).isEqualTo(ElectionStatus.State.LOCK_UNAVAILABLE);
        assertThat(status.problem()).contains("the network is down");
    }

    @Test
    void durationsAreCheckedAgainstEachOther() {
        assertThatThrownBy(() -> new Timing(Duration.ofSeconds(10), Duration.ofSeconds(10), Duration.ofSeconds(2)))
                .hasMessage("the lease duration (10s) must be longer than the renew deadline (10s)");
        assertThatThrownBy(() -> new Timing(Duration.ofSeconds(15), Duration.ofSeconds(6), Duration.ofSeconds(5)))
                .hasMessageContaining("1.2 times the retry period");
    }

    @Test
    void namesakesThatClaimInTheSameInstantDoNotBothLead() {
        Elector winner = electorOver(other, "same").build();
        AtomicBoolean raced = new AtomicBoolean();
        cluster.onRequest(request -> {
            if (request.verb() == Verb.CREATE && raced.compareAndSet(false, true)) {
                winner.start();
                cluster.scheduler().runDue();
            }
        });

        Elector loser = started(electorOver(network, "same"));
        pass(60);

        assertThat(List.of(winner.isLeading(), loser.isLeading())).containsExactly(true, false);
    }

    @Test
    void anErrorInAnAttemptDoesNotEndTheCampaign() {
        network.afterWrite = request -> {
            network.afterWrite = later -> {};
            throw new StackOverflowError();
        };

        Elector elector = started(electorOver(network, "first"));
        pass(3);

        assertThat(elector.isLeading()).isTrue();
    }
}
