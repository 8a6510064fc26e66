package io.windlass.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.windlass.controller.Context;
import io.windlass.controller.Reconciler;
import io.windlass.controller.Result;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.testkit.fake.NotModelledException;
import java.io.PrintStream;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimulationTest {
    private static final Kind<JsonObject> MAPS = Kinds.CONFIG_MAP.raw();
    private static final Kind<JsonObject> SECRETS = Kinds.SECRET.raw();
    private static final ObjectKey KEY = ObjectKey.of("default", "a");

    private static JsonObject named(String name) {
        return JsonObject.EMPTY.with("metadata", Metadata.named("default", name).json());
    }

    private static Scenario withAMap(Scenario scenario, Reconciler<JsonObject> reconciler) {
        return scenario.controllers(
                        manager -> manager.controller(MAPS).owns(SECRETS).reconcile(reconciler))
                .step("create the map", () -> scenario.client().create(MAPS, named("a")));
    }

    private static Result twoAlikeChildren(JsonObject map, Context<JsonObject> context) {
        context.create(SECRETS, named(context.childName("child", "1")));
        context.create(SECRETS, named(context.childName("child", "2")));
        context.update(stored -> stored.edit("data", data -> data.with("done", "yes")));
        return Result.done();
    }

    private static Failure failureOf(Consumer<Scenario> description) {
        return Simulation.of(description).search(100).orElseThrow();
    }

    @ParameterizedTest
    @CsvSource({
        "LAGGING_WATCH, hears nothing of",
        "WATCH_GAP, lists them again",
        "SLOW_REQUEST, held up",
        "THROTTLING, answered with 429",
        "CONFLICT, answered with 409",
        "SERVER_ERROR, answered with 500",
        "LOST_REPLY, is lost",
        "LATE_WRITE, times out",
        "CRASH, crashes",
        "LEADER_CHANGE, is told to stop",
        "FROZEN_LEADER, is frozen",
        "RECREATION, is made again",
        "SLOW_ENVIRONMENT, the garbage collector takes"
    })
    void eachFaultStrikesAloneAndNoOtherWithIt(Fault fault, String words) {
        Simulation simulation = Simulation.of(scenario -> withAMap(scenario, SimulationTest::twoAlikeChildren))
                .without(EnumSet.complementOf(EnumSet.of(fault)).toArray(Fault[]::new));
        List<String> faults = IntStream.rangeClosed(1, 100)
                .mapToObj(seed -> simulation.timeline(seed).stream()
                        .filter(line -> line.contains("FAULT"))
                        .toList())
                .filter(lines -> !lines.isEmpty())
                .findFirst()
                .orElseThrow();
        assertThat(faults)
                .anyMatch(line -> line.contains(words))
                .allMatch(line -> line.contains(words) || line.endsWith("is deleted"));
    }

    @Test
    void childrenThatAreMeantToBeAlikeAreNotTakenForDoubles() {
        Simulation.of(scenario -> withAMap(scenario, SimulationTest::twoAlikeChildren))
                .run();
    }

    @Test
    void aKeyThatAlwaysFailsDoesNotConvergeUnlessThatIsIgnored() {
        Simulation simulation = Simulation.of(scenario -> withAMap(scenario, (map, context) -> {
            throw new IllegalStateException("broken");
        }));
        Failure failure = simulation.search(1).orElseThrow();
        assertThat(failure.rule()).isEqualTo(Check.CONVERGES.rule());
        assertThat(failure.detail()).contains("default/a", "broken");
        assertThat(simulation.ignoring(Check.CONVERGES).search(5)).isEmpty();
    }

    @Test
    void aMissingWatchIsFound() {
        Failure failure = failureOf(scenario -> withAMap(scenario, (map, context) -> {
                    String count = Integer.toString(context.list(SECRETS).size());
                    context.update(stored -> stored.edit("data", data -> data.with("secrets", count)));
                    return Result.done();
                })
                .step(
                        "create a secret that wakes nothing",
                        () -> scenario.client().create(SECRETS, named("b"))));
        assertThat(failure.rule()).isEqualTo(Check.CONVERGES.rule());
        assertThat(failure.detail()).contains("nothing woke");
    }

    @Test
    void aHotLoopIsFoundAndFolded() {
        Failure failure = failureOf(scenario -> withAMap(scenario, (map, context) -> {
            context.update(stored -> stored.edit(
                    "data", data -> data.with("seen", Metadata.of(map).resourceVersion())));
            return Result.done();
        }));
        assertThat(failure.rule()).isEqualTo(Check.WRITES_STOP.rule());
        assertThat(failure.timeline()).hasSize(5).last().asString().contains("more of these");
    }

    @Test
    void aFinalizerThatStaysIsFound() {
        Failure failure = failureOf(scenario -> withAMap(scenario, (map, context) -> {
                    context.updateMetadata(MAPS, map, metadata -> metadata.withFinalizer("example.com/forever"));
                    return Result.done();
                })
                .step("delete the map", () -> scenario.client().delete(MAPS, KEY)));
        assertThat(failure.toString()).containsAnyOf(Check.DELETION_FINISHES.rule(), "is gone");
        assertThat(failure.toString()).contains("example.com/forever");
    }

    @Test
    void aWaitHoldsLaterStepsBackAndFailsIfItNeverEnds() {
        Simulation.of(scenario -> withAMap(scenario, SimulationTest::twoAlikeChildren)
                        .await(
                                "it is done",
                                () -> scenario.cluster().get(MAPS, KEY).has("data"))
                        .step(
                                "look",
                                () -> assertThat(scenario.cluster().list(SECRETS))
                                        .hasSize(2))
                        .settle()
                        .step("delete the map", () -> scenario.client().delete(MAPS, KEY))
                        .eventually(
                                "nothing is left",
                                () -> scenario.cluster().list(SECRETS).isEmpty()))
                .without(Fault.RECREATION)
                .run();
        assertThat(failureOf(scenario -> withAMap(scenario, (map, context) -> Result.done())
                                .await("pigs fly", () -> false))
                        .rule())
                .isEqualTo("the wait ends: pigs fly");
    }

    @Test
    void aSimulationInWhichNoControllerRunsFails() {
        Kind<JsonObject> unknown = Kind.of("example.com/v1", "Gadget", "gadgets", JsonObject.class);
        assertThat(failureOf(scenario -> scenario.controllers(
                                manager -> manager.controller(unknown).reconcile((gadget, context) -> Result.done())))
                        .detail())
                .contains("gadgets.example.com", "register");
        assertThatThrownBy(Simulation.of(scenario -> {})::run).hasMessageContaining("no controllers");
    }

    @Test
    void whatIsNotModelledIsNoMereFailure() {
        Simulation simulation = Simulation.of(scenario -> withAMap(scenario, (map, context) -> {
            context.client().create(Kinds.TOKEN_REVIEW.raw(), JsonObject.EMPTY);
            return Result.done();
        }));
        assertThatThrownBy(simulation::run).isInstanceOf(NotModelledException.class);
    }

    @Test
    void aFailureNamesItsSeedAndTheLineThatReplaysIt() {
        PrintStream console = System.err;
        Simulation simulation = Simulation.of(scenario -> withAMap(scenario, SimulationTest::twoAlikeChildren)
                .always(
                        "there is no secret",
                        () -> scenario.cluster().list(SECRETS).isEmpty()));
        assertThatThrownBy(simulation::run)
                .hasMessageContainingAll(
                        "Seed 1 breaks \"there is no secret\"",
                        "create secrets default/child-",
                        "mvn test -Dwindlass.seed=1 -Dtest='" + getClass().getName() + "#aFailureNamesItsSeed");
        assertThat(System.err).isSameAs(console);
    }

    @Test
    void stateThatOutlivesARunIsPointedOut() {
        AtomicInteger runs = new AtomicInteger();
        Failure failure = failureOf(scenario -> {
            int run = runs.incrementAndGet();
            withAMap(scenario, (map, context) -> Result.done()).always("it is not the first run", () -> run > 1);
        });
        assertThat(failure.detail()).contains("a rerun went another way");
    }
}
