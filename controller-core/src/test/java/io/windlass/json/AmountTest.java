package io.windlass.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AmountTest {
    @ParameterizedTest
    @CsvSource({
        "0Gi,0",
        "1000m,1",
        "0.5,500m",
        ".25,250m",
        "1.5Gi,1536Mi",
        "1024Mi,1Gi",
        "1Ei,1Ei",
        "1000,1k",
        "1500,1500",
        "0.5Ki,512",
        "1025Ki,1025Ki",
        "12e6,12e6",
        "1e4,10e3",
        "1E,1E",
        "-1.5,-1500m",
        "+2,2",
        "0.0000000001,1n",
        "1138166334,1138166334",
        "1.0009Ki,1024921600u"
    })
    void printsInCanonicalForm(String text, String canonical) {
        assertThat(Amount.parse(text)).hasToString(canonical);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "Gi", "1GB", "1 Gi", "1gi", "1K", "1.2.3", "1e999999999", "--1"})
    void refusesWhatIsNoQuantity(String text) {
        assertThatThrownBy(() -> Amount.parse(text)).hasMessageContaining("is not a quantity");
    }

    @Test
    void equalValuesAreEqualInAnyNotation() {
        assertThat(Amount.parse("1Ki")).isEqualTo(Amount.parse("1024000m")).hasSameHashCodeAs(Amount.of(1024));
        assertThat(Amount.parse("1Ei").units()).isEqualTo(1L << 60);
        assertThat(Amount.parse("1500u").millis()).isEqualTo(2);
    }

    @Test
    void printingKeepsTheValueAndSumsAreExact() {
        List<String> suffixes = List.of("", "n", "u", "m", "k", "M", "G", "Ki", "Mi", "Gi", "e3", "e-2");
        Random random = new Random(1);
        Amount last = Amount.ZERO;
        for (int i = 0; i < 3000; i++) {
            String text = BigDecimal.valueOf(random.nextInt(200_000) - 1000, random.nextInt(3))
                            .toPlainString()
                    + suffixes.get(random.nextInt(suffixes.size()));
            Amount amount = Amount.parse(text);

            assertThat(Amount.parse(amount.toString())).as(text).isEqualTo(amount);
            assertThat(Amount.of(amount.toQuantity())).as(text).hasToString(amount.toString());
            assertThat(amount.plus(last).minus(last)).as(text).isEqualTo(amount);
            last = amount;
        }
    }
}
