package io.windlass.sandbox.chaos;

import io.windlass.resource.Kinds;
import io.windlass.testkit.controlplane.ChildProcess.Signal;
import io.windlass.testkit.controlplane.ControlPlane;
import io.windlass.testkit.proxy.ProxyFault;
import io.windlass.testkit.proxy.Traffic;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiConsumer;

/** Strikes the daemons and the control plane, one round at a time. For one thread. */
final class Faults {
    private static final Duration CALM = Duration.ofSeconds(10);
    private static final Duration WRITE_PATIENCE = Duration.ofSeconds(3);
    /** Well within the ten seconds that a leader may go without renewing. */
    private static final Duration SHORT_FREEZE = Duration.ofSeconds(2);
    /** Half of these are longer than a leader lasts, once the server's start is added. */
    private static final int LONGEST_OUTAGE_SECONDS = 10;

    private static final List<Sort> BUSY =
            List.of(Sort.VM, Sort.VMI, Sort.MIGRATION, Sort.POD, Sort.DISK, Sort.PVC, Sort.VOLUME, Sort.SERVICE);

    private final ControlPlane plane;
    private final List<Pair> pairs;
    private final Run run;
    private final Random random;
    private final List<Runnable> graveFaults = List.of(this::killLeaders, this::freezeLeaders, this::restartApiServer);
    private final Deque<Runnable> grave = new ArrayDeque<>();
    private final Deque<Runnable> mild = new ArrayDeque<>();
    private int graveRounds;

    Faults(ControlPlane plane, List<Pair> pairs, Run run, long seed) {
        this.plane = plane;
        this.pairs = pairs;
        this.run = run;
        this.random = new Random(seed);
    }

    /** A round that can cost each daemon its leader. It ends with all replicas ready again. */
    void graveRound() {
        whileLosingReplies(() -> {
            draw(grave, graveFaults);
            heal();
        });
        mildRound();
        heal();
        graveRounds++;
    }

    boolean hasStruckInEveryWay() {
        return graveRounds >= graveFaults.size();
    }

    /** A round that every process must outlast. */
    void mildRound() {
        whileLosingReplies(() -> {
            draw(mild, List.of(this::expireWatches, this::delayWatches, this::stallLeaders, this::cutTunnelsInFlight));
            run.count("rounds led over HTTP/2", (int) pairs.stream()
                    .filter(pair -> pair.leader().filter(pair::isTunnelled).isPresent())
                    .count());
            run.pause(CALM);
        });
    }

    void heal() {
        // Every pair gets its turn at each poll, so that their replicas start side by side.
        run.await(
                () -> "each daemon to have a leader and a standby",
                () -> pairs.stream().map(Pair::heal).reduce(true, Boolean::logicalAnd));
    }

    /** Takes turns in a shuffled order, so that a short run has every fault too. */
    private void draw(Deque<Runnable> deck, List<Runnable> all) {
        if (deck.isEmpty()) {
            List<Runnable> shuffled = new ArrayList<>(all);
            Collections.shuffle(shuffled, random);
            deck.addAll(shuffled);
        }
        deck.pop().run();
    }

    private void whileLosingReplies(Runnable round) {
        List<ProxyFault> losses = new ArrayList<>();
        for (Pair pair : pairs) {
            losses.add(pair.proxy().dropReplies(Traffic.to(Kinds.LEASE).writes().first(1)));
            for (Sort sort : BUSY) {
                Traffic writes = Traffic.to(sort.kind()).writes();
                losses.add(pair.proxy().dropReplies(writes.verbs("create").first(1)));
                losses.add(pair.proxy().dropReplies(writes.first(1 + random.nextInt(3))));
            }
        }
        round.run();
        pairs.forEach(pair -> pair.proxy().heal());
        losses.forEach(loss -> run.count("replies dropped", loss.hits()));
    }

    private void killLeaders() {
        run.say("killing the leaders");
        strikeLeaders((pair, leader) -> {
            pair.kill(leader);
            run.count("leaders killed", 1);
        });
    }

    private void freezeLeaders() {
        run.say("freezing the leaders past their lease");
        Map<Pair, Replica> frozen = new LinkedHashMap<>();
        strikeLeaders((pair, leader) -> {
            leader.process().signal(Signal.STOP);
            frozen.put(pair, leader);
            run.count("leaders frozen", 1);
        });
        frozen.forEach((pair, leader) ->
                run.await(() -> pair + "'s standby to take over", () -> Pair.leads(pair.other(leader))));
        run.pause(SHORT_FREEZE);
        frozen.values().forEach(leader -> leader.process().signal(Signal.CONT));
        frozen.forEach((pair, leader) -> run.await(
                () -> pair + "'s deposed leader to exit",
                () -> !leader.process().isAlive()));
    }

    /** A leader mostly waits, so each is struck just after a write of its own whose outcome it never learnt. */
    private void strikeLeaders(BiConsumer<Pair, Replica> blow) {
        for (Pair pair : pairs) {
            pair.leader().ifPresent(leader -> {
                pair.proxy().heal();
                List<ProxyFault> traps = BUSY.stream()
                        .map(sort -> pair.proxy()
                                .dropReplies(Traffic.to(sort.kind()).writes().first(1)))
                        .toList();
                boolean caught = run.within(
                        WRITE_PATIENCE,
                        Duration.ofMillis(2),
                        () -> traps.stream().anyMatch(trap -> trap.hits() > 0));
                blow.accept(pair, leader);
                run.count("leaders struck just after a write", caught ? 1 : 0);
            });
        }
    }

    private void restartApiServer() {
        run.say("killing the API server and compacting etcd");
        plane.stopApiServer();
        compact();
        run.pause(Duration.ofSeconds(random.nextInt(LONGEST_OUTAGE_SECONDS)));
        plane.startApiServer();
        run.apiServerRestarted();
        run.count("restarts of the API server", 1);
    }

    /** The API server's own cache would hide a compaction, so the proxy gives the answer that it leads to. */
    private void expireWatches() {
        compact();
        for (Pair pair : pairs) {
            BUSY.forEach(sort ->
                    pair.proxy().refuse(Traffic.to(sort.kind()).verbs("watch").first(1), 410));
            pair.proxy().cutConnections();
            pair.tunnel().cut();
        }
        run.count("rounds of cut and expired watches", 1);
    }

    private void delayWatches() {
        for (Pair pair : pairs) {
            BUSY.forEach(sort -> pair.proxy().delayWatch(sort.kind(), Duration.ofMillis(random.nextInt(3_000))));
            pair.tunnel().stall(Duration.ofMillis(random.nextInt(3_000)));
        }
        run.count("rounds of late watches", 1);
    }

    /** Requests that were sent just before the stall lose their replies, and those sent during it never arrive. */
    private void cutTunnelsInFlight() {
        pairs.forEach(pair -> pair.tunnel().stall(SHORT_FREEZE));
        run.pause(SHORT_FREEZE.dividedBy(2));
        pairs.forEach(pair -> pair.tunnel().cut());
        run.count("rounds of HTTP/2 connections cut with requests in flight", 1);
    }

    private void stallLeaders() {
        List<Replica> leaders =
                pairs.stream().flatMap(pair -> pair.leader().stream()).toList();
        leaders.forEach(leader -> leader.process().signal(Signal.STOP));
        run.pause(SHORT_FREEZE);
        leaders.forEach(leader -> leader.process().signal(Signal.CONT));
        run.count("rounds of stalled leaders", 1);
    }

    private void compact() {
        plane.compact();
        run.count("compactions", 1);
    }
}
