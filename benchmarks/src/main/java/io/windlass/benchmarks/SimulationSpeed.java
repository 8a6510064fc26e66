package io.windlass.benchmarks;

import static io.windlass.examples.website.WebsiteController.WEBSITE;

import io.windlass.client.Client;
import io.windlass.examples.website.WebsiteController;
import io.windlass.examples.website.WebsiteController.Spec;
import io.windlass.examples.website.WebsiteController.Website;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.testkit.simulation.Scenario;
import io.windlass.testkit.simulation.Simulation;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Locale;
import picocli.CommandLine.Command;

/** Measures how many runs of the first controller the simulation makes in a second, with every fault and check on. */
@Command(name = "simulation", description = "The simulation's runs a second, for the first controller on one thread.")
final class SimulationSpeed implements Runnable {
    private static final int SEEDS = 3_000;
    private static final int ROUNDS = 5;
    private static final ObjectKey BLOG = ObjectKey.of("default", "blog");

    /** Prints the rate of each round. The first rounds include the JIT compiler's warm-up. */
    @Override
    public void run() {
        Simulation simulation = Simulation.of(SimulationSpeed::lifeOfAWebsite);
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        for (int round = 1; round <= ROUNDS; round++) {
            long wall = System.nanoTime();
            long cpu = threads.getCurrentThreadCpuTime();
            simulation.search(SEEDS).ifPresent(failure -> {
                throw new IllegalStateException("a failing run stops the search, so there is no rate: " + failure);
            });
            System.out.printf(
                    Locale.ROOT,
                    "round %d: %.0f runs a second, %.0f a second of the thread's processor time%n",
                    round,
                    SEEDS * 1e9 / (System.nanoTime() - wall),
                    SEEDS * 1e9 / (threads.getCurrentThreadCpuTime() - cpu));
        }
    }

    private static void lifeOfAWebsite(Scenario scenario) {
        Client client = scenario.cluster().register(WEBSITE).client();
        Website blog = new Website(Metadata.named(BLOG.namespace(), BLOG.name()), new Spec("nginx", 2));
        scenario.controllers(WebsiteController::register)
                .step("create it", () -> client.create(WEBSITE, blog))
                .step("scale it", () -> client.scale(WEBSITE, BLOG, 3))
                .step("delete its deployment", () -> client.delete(Kinds.DEPLOYMENT, BLOG))
                .settle()
                .step("delete it", () -> client.delete(WEBSITE, BLOG));
    }
}
