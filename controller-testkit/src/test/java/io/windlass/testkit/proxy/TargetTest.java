package io.windlass.testkit.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import okhttp3.HttpUrl;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TargetTest {
    @ParameterizedTest
    @CsvSource({
        "GET, /version, get, '', '', ''",
        "GET, /apis/apps/v1, get, '', '', ''",
        "GET, /api/v1/pods?watch=true, watch, '', pods, ''",
        "GET, /api/v1/namespaces/a/pods, list, '', pods, ''",
        "GET, /api/v1/namespaces/a, get, '', namespaces, ''",
        "PUT, /api/v1/namespaces/a/finalize, update, '', namespaces, finalize",
        "POST, /api/v1/namespaces/a/pods/b/eviction, create, '', pods, eviction",
        "PATCH, /apis/apps/v1/namespaces/pods/deployments/status, patch, apps, deployments, ''"
    })
    void aUrlIsReadAsTheServerReadsIt(
            String method, String path, String verb, String group, String plural, String subresource) {
        assertThat(Target.of(method, HttpUrl.get("http://127.0.0.1" + path)))
                .isEqualTo(new Target(verb, group, plural, subresource));
    }
}
