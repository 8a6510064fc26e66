package io.windlass.sandbox.chaos;

import io.windlass.json.JsonObject;
import io.windlass.testkit.controlplane.ChildProcess;
import io.windlass.testkit.controlplane.ChildProcess.Signal;
import io.windlass.testkit.proxy.FaultProxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The two replicas of one daemon: one behind a fault proxy, and one behind a tunnel. It restarts them as a kubelet
 * would. For one thread.
 */
final class Pair implements AutoCloseable {
    private final Replica.Recipe recipe;
    private final Run run;
    private final FaultProxy proxy;
    private final Tunnel tunnel;
    private final List<Replica> replicas = new ArrayList<>();
    private @Nullable Replica tunnelled;

    Pair(Replica.Recipe recipe, Run run) {
        this.recipe = recipe;
        this.run = run;
        this.proxy = FaultProxy.start(recipe.account());
        this.tunnel = new Tunnel(recipe.account());
    }

    FaultProxy proxy() {
        return proxy;
    }

    Tunnel tunnel() {
        return tunnel;
    }

    boolean isTunnelled(Replica replica) {
        return replica.equals(tunnelled);
    }

    String user() {
        return recipe.account().user();
    }

    /** Starts what is missing, and returns whether both are ready and exactly one leads. */
    boolean heal() {
        for (Replica exited : exited()) {
            // A leader that cannot renew is meant to exit. No other exit is.
            if (exited.process().awaitExit(run.patience()) != 1
                    || !lastLine(exited).contains("lost the leadership")) {
                throw new Violation(this + " has crashed: " + lastLine(exited));
            }
            run.count("exits of a deposed leader", 1);
            replicas.remove(exited);
        }
        if (replicas.stream().noneMatch(this::isTunnelled)) {
            tunnelled = recipe.start().apply(tunnel.kubeconfig());
            replicas.add(tunnelled);
        }
        if (replicas.size() < 2) {
            replicas.add(recipe.start().apply(proxy.kubeconfig()));
        }
        return replicas.stream().allMatch(replica -> replica.probe("/readyz").isPresent())
                && replicas.stream().filter(Pair::leads).count() == 1;
    }

    void requireBothAlive() {
        exited().stream().findFirst().ifPresent(exited -> {
            throw new Violation(this + " has exited on a fault that it should outlast: " + lastLine(exited));
        });
    }

    private List<Replica> exited() {
        return replicas.stream().filter(replica -> !replica.process().isAlive()).toList();
    }

    private static String lastLine(Replica replica) {
        return replica.process().output().lines().reduce("", (earlier, later) -> later);
    }

    static boolean leads(Replica replica) {
        return replica.probe("/leader")
                .filter(body -> JsonObject.parse(body)
                        .object("apiserver")
                        .string("leader")
                        .equals("true"))
                .isPresent();
    }

    Optional<Replica> leader() {
        return replicas.stream().filter(Pair::leads).findFirst();
    }

    Replica other(Replica one) {
        return replicas.get(1 - replicas.indexOf(one));
    }

    void kill(Replica replica) {
        replica.process().close();
        replicas.remove(replica);
    }

    void stop() {
        requireBothAlive();
        for (Replica replica : replicas) {
            replica.process().signal(Signal.TERM);
            if (replica.process().awaitExit(run.patience()) != 0) {
                throw new Violation(this + " has not stopped cleanly: " + lastLine(replica));
            }
        }
    }

    @Override
    public void close() {
        replicas.stream().map(Replica::process).forEach(ChildProcess::close);
        proxy.close();
        tunnel.close();
    }

    @Override
    public String toString() {
        return recipe.name();
    }
}
