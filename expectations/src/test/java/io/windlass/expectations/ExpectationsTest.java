package io.windlass.expectations;

import static io.windlass.expectations.Sighting.State.DELETING;
import static io.windlass.expectations.Sighting.State.GONE;
import static io.windlass.expectations.Sighting.State.LIVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.expectations.Expectation.Creation;
import io.windlass.expectations.Expectation.Deletion;
import io.windlass.expectations.Expectation.Update;
import org.junit.jupiter.api.Test;

class ExpectationsTest {
    private static final Child POD = new Child("pods", "ns", "a");
    private static final Child CLAIM = new Child("persistentvolumeclaims", "ns", "a");

    private final Expectations<String> expectations = new Expectations<>();

    @Test
    void onlyTheNamedChildEndsACreation() {
        expectations.expect("owner", new Creation(POD));

        assertThat(expectations.observe(new Sighting(new Child("pods", "ns", "b"), "u", "1", LIVE)))
                .isEmpty();
        assertThat(expectations.isSatisfied("owner")).isFalse();
        assertThat(expectations.observe(new Sighting(POD, "u", "1", LIVE))).containsExactly("owner");
        assertThat(expectations.waitingKeys()).isEmpty();
    }

    @Test
    void aTerminatingChildIsADeletionSeenAndNeverACreation() {
        expectations.expect("maker", new Creation(POD));
        expectations.expect("deleter", new Deletion(POD, "u"));

        assertThat(expectations.observe(new Sighting(POD, "u", "2", DELETING))).containsExactly("deleter");
        assertThat(expectations.pending("maker")).containsExactly(new Creation(POD));
    }

    @Test
    void aDeletionNeedsItsOwnUid() {
        expectations.expect("owner", new Deletion(POD, "new"));

        assertThat(expectations.observe(new Sighting(POD, "old", "1", GONE))).isEmpty();
        assertThat(expectations.observe(new Sighting(POD, "new", "2", LIVE))).isEmpty();
        assertThat(expectations.observe(new Sighting(POD, "new", "3", GONE))).containsExactly("owner");
    }

    @Test
    void anUpdateEndsWhenTheVersionMovesOrTheObjectGoes() {
        expectations.expect("a", new Update(POD, "u", "5"));
        expectations.expect("b", new Update(CLAIM, "v", "6"));

        assertThat(expectations.observe(new Sighting(POD, "u", "5", LIVE))).isEmpty();
        assertThat(expectations.observe(new Sighting(POD, "u", "7", LIVE))).containsExactly("a");
        assertThat(expectations.observe(new Sighting(CLAIM, "v", "6", GONE))).containsExactly("b");
    }

    @Test
    void expectationsAddUpAcrossKinds() {
        expectations.expect("owner", new Creation(POD));
        expectations.expect("owner", new Creation(CLAIM));

        assertThat(expectations.observe(new Sighting(POD, "u", "1", LIVE))).isEmpty();
        assertThat(expectations.observe(new Sighting(CLAIM, "v", "2", LIVE))).containsExactly("owner");
    }

    @Test
    void aGoneOwnerWaitsForNothingAndOthersAreUnaffected() {
        expectations.expect("gone", new Creation(POD));
        expectations.expect("gone", new Deletion(CLAIM, "v"));
        expectations.expect("other", new Creation(POD));

        expectations.forget("gone");

        assertThat(expectations.waitingKeys()).containsExactly("other");
        assertThat(expectations.observe(new Sighting(POD, "u", "1", LIVE))).containsExactly("other");
    }

    @Test
    void aWithdrawnWriteHoldsNothing() {
        expectations.expect("owner", new Creation(POD));
        expectations.withdraw("owner", new Creation(POD));

        assertThat(expectations.isSatisfied("owner")).isTrue();
        assertThat(expectations.observe(new Sighting(POD, "u", "1", LIVE))).isEmpty();
    }
}
