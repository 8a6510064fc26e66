package io.windlass.sandbox.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kubernetes.client.openapi.ApiClient;
import io.windlass.client.Client;
import io.windlass.json.Json;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.cdi.CdiConfig;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.RequestBody;
import okhttp3.Response;

/** Sends an image as {@code virtctl image-upload} does. It is the only request that does not go to the API server. */
public record Uploader(Client client, Proxy proxy, Duration timeout) {
    private static final Kind<JsonObject> TOKEN_REQUEST =
            Kind.of("upload.cdi.kubevirt.io/v1beta1", "UploadTokenRequest", "uploadtokenrequests", JsonObject.class);

    /**
     * Where cdi-uploadproxy is, and how far it is trusted.
     *
     * @param address empty for the one that the CDIConfig names
     * @param cdiNamespace where its CA bundle is read
     */
    public record Proxy(String address, boolean insecure, String cdiNamespace) {
        /** The sandbox's own, on loopback. */
        public static final Proxy STAND_IN = new Proxy("", true, "cdi");
    }

    /** Returns once the proxy has taken the whole image. */
    public void send(ObjectKey claim, byte[] image) throws IOException {
        JsonObject config = client.get(CdiConfig.KIND.raw(), CdiConfig.KEY)
                .orElseThrow(() -> new IOException("there is no CDIConfig"))
                .object("status");
        HttpUrl url = url(config);
        okhttp3.Request request = new okhttp3.Request.Builder()
                .url(url)
                .header("Authorization", "Bearer " + token(claim))
                .post(RequestBody.create(image))
                .build();
        OkHttpClient http = http(config);
        try (Response response = http.newCall(request).execute()) {
            if (!response.isSuccessful()) {
                throw new IOException("it answered " + response.code() + ": "
                        + response.peekBody(300).string());
            }
        } catch (IOException e) {
            throw new IOException("cannot upload to " + url + ": " + e.getMessage(), e);
        } finally {
            http.connectionPool().evictAll();
        }
    }

    private HttpUrl url(JsonObject config) throws IOException {
        String given = proxy.address();
        String address = given.isEmpty() ? config.string("uploadProxyURL") : given;
        HttpUrl base = HttpUrl.parse(address.contains("://") ? address : "https://" + address);
        if (base == null) {
            throw new IOException("the upload proxy's address is " + Json.of(address));
        }
        return base.newBuilder().addPathSegments("v1beta1/upload").build();
    }

    private String token(ObjectKey claim) {
        JsonObject request = JsonObject.EMPTY
                .with(
                        "metadata",
                        Metadata.named(claim.namespace(), claim.name()).json())
                .edit("spec", spec -> spec.with("pvcName", claim.name()));
        return client.create(TOKEN_REQUEST, request).object("status").string("token");
    }

    private OkHttpClient http(JsonObject config) {
        ObjectKey bundle = ObjectKey.of(proxy.cdiNamespace(), "cdi-uploadproxy-signer-bundle");
        String authorities = client.get(Kinds.CONFIG_MAP.raw(), bundle)
                        .map(map -> map.object("data").string("ca-bundle.crt"))
                        .orElse("")
                + config.string("uploadProxyCA");
        ApiClient tls = new ApiClient().setVerifyingSsl(!proxy.insecure());
        if (!authorities.isBlank()) {
            tls.setSslCaCert(new ByteArrayInputStream(authorities.getBytes(UTF_8)));
        }
        return tls.getHttpClient().newBuilder().readTimeout(timeout).build();
    }
}
