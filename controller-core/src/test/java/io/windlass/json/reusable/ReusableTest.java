package io.windlass.json.reusable;

import static org.assertj.core.api.Assertions.assertThat;

import io.kubernetes.client.openapi.models.V1Container;
import io.windlass.json.Codec;
import io.windlass.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReusableTest {
    record Tree(int number, List<Tree> branches, Map<String, String> labels) {}

    record WithBytes(byte[] data) {}

    record WithModel(V1Container container) {}

    record WithArrayList(ArrayList<String> names) {}

    record WithAnything(Object anything) {}

    record WithOneDeepInside(List<Map<String, WithModel>> deep) {}

    @Test
    void anEqualTreeGivesTheSameRecord() {
        String text = "{\"number\": 1, \"branches\": [{\"number\": 2}]}";

        assertThat(Codec.decode(JsonObject.parse(text), Tree.class))
                .isSameAs(Codec.decode(JsonObject.parse(text), Tree.class));
    }

    @Test
    void treesThatShareASlotAreToldApart() {
        for (int number = 0; number < 1000; number++) {
            assertThat(Codec.decode(JsonObject.EMPTY.with("number", number), Tree.class)
                            .number())
                    .isEqualTo(number);
        }
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                WithBytes.class,
                WithModel.class,
                WithArrayList.class,
                WithAnything.class,
                WithOneDeepInside.class
            })
    void aRecordThatHoldsAnythingMutableIsMadeAnew(Class<?> type) {
        Object first = Codec.decode(JsonObject.EMPTY, type);
        Object second = Codec.decode(JsonObject.EMPTY, type);

        assertThat(second).isNotSameAs(first);
    }
}
