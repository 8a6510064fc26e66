package io.windlass.testkit.gallery;

import io.windlass.controller.Manager;
import io.windlass.testkit.simulation.Scenario;
import io.windlass.testkit.simulation.Simulation;
import java.util.function.Consumer;

/** A small controller with one classic bug, its mended twin, and one scenario for both. */
interface Exhibit {
    void buggy(Manager manager);

    void mended(Manager manager);

    void describe(Scenario scenario);

    default Simulation simulating(Consumer<Manager> controller) {
        return Simulation.of(scenario -> {
            scenario.cluster().register(Task.KIND);
            describe(scenario.controllers(controller));
        });
    }
}
