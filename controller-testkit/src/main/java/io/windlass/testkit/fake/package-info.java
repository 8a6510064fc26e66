/**
 * Tests without a cluster, on one thread and a simulated clock. {@link io.windlass.testkit.fake.FakeInformers}
 * reconciles one key at a time; {@link io.windlass.testkit.fake.FakeCluster} runs whole managers.
 */
@NullMarked
package io.windlass.testkit.fake;

import org.jspecify.annotations.NullMarked;
