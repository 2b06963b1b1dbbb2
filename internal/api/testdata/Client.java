import org.springframework.cloud.dataflow.core.ApplicationType;
import org.springframework.cloud.dataflow.rest.client.*;
import org.springframework.cloud.dataflow.rest.util.HttpClientConfigurer;
import org.springframework.cloud.dataflow.schema.AppBootSchemaVersion;
import org.springframework.cloud.skipper.domain.PackageIdentifier;
import org.springframework.http.HttpHeaders;

/** Drives a server with Data Flow's REST client. The arguments are its URL, a token's name, the token, and a free port. */
void main(String[] args) throws Exception {
    ((ch.qos.logback.classic.Logger) org.slf4j.LoggerFactory.getLogger("ROOT")).setLevel(ch.qos.logback.classic.Level.WARN);
    var uri = URI.create(args[0]);
    var rest = DataFlowTemplate.getDefaultDataflowRestTemplate();
    rest.setRequestFactory(HttpClientConfigurer.create(uri).basicAuthCredentials(args[1], args[2]).buildClientHttpRequestFactory());
    var server = new DataFlowTemplate(uri, rest, null);
    var about = server.aboutOperation().get();
    same("weir", about.getVersionInfo().getImplementation().getName());
    same(args[1], about.getSecurityInfo().getUsername());
    same("time", server.completionOperations().streamCompletions("tim", 1).getProposals().getFirst().getText().strip());
    registry(server.appRegistryOperations());
    streams(server.streamOperations(), server.runtimeOperations(), args[3]);
    IO.println("all is well");
}

void registry(AppRegistryOperations apps) {
    var source = ApplicationType.source;
    same(true, apps.list(source).getContent().stream().anyMatch(app -> app.getName().equals("time")));
    same("expression", apps.info("filter", ApplicationType.processor, false).getOptions().getFirst().getName());
    apps.register("old", source, "maven://org.example:old:1.0", null, AppBootSchemaVersion.BOOT3, false);
    apps.register("old", source, "2.0", "maven://org.example:old:2.0", null, AppBootSchemaVersion.BOOT2, false);
    same(AppBootSchemaVersion.BOOT3, apps.info("old", source, false).getBootVersion());
    apps.makeDefault("old", source, "2.0");
    same("2.0", apps.info("old", source, false).getVersion());
    var list = new Properties();
    list.put("sink.older", "maven://org.example:older:1.0");
    same(1, apps.registerAll(list, false).getContent().size());
    apps.unregister("old", source, "1.0");
    refused("no source \"old\"", () -> apps.info("old", source, "1.0", false));
    apps.unregisterAll();
    refused("no sink \"older\"", () -> apps.info("older", ApplicationType.sink, false));
}

void streams(StreamOperations streams, RuntimeOperations runtime, String port) throws Exception {
    refused("did you mean", () -> streams.createStream("web", "http | lgo", "", false));
    var definition = "http --port=" + port + " | transform --expression=\"payload + '!'\" | log";
    same("undeployed", streams.createStream("web", definition, "Hello", false).getStatus());
    same("valid", streams.validateStreamDefinition("web").getAppStatuses().get("source:http"));
    same("default", streams.listPlatforms().iterator().next().getName());
    streams.deploy("web", Map.of("app.log.level", "WARN", "spring.cloud.dataflow.skipper.packageVersion", "1.0.0"));
    same("deployed", streams.info("web").getStatus());
    same(definition, streams.list().getContent().iterator().next().getOriginalDslText());
    refused("deployed already", () -> streams.deploy("web", Map.of()));

    var pack = new PackageIdentifier();
    pack.setPackageName("web");
    streams.updateStream("web", "web", pack, Map.of("app.log.level", "ERROR"), false, List.of());
    same(true, streams.getManifest("web", 0).contains("\n    'level': 'ERROR'\n"));
    streams.rollbackStream("web", 0);
    same(true, streams.getManifest("web", 3).contains("'level': 'WARN'"));
    same(List.of("3 DEPLOYED", "2 DELETED", "1 DELETED"),
        streams.history("web").stream().map(r -> r.getVersion() + " " + r.getInfo().getStatus().getStatusCode()).toList());

    var headers = new HttpHeaders();
    headers.set("Content-Type", "text/plain");
    runtime.postToUrl("web.http-v3", "web.http-v3-0", "hello".getBytes(), headers);
    while (!streams.streamExecutionLog("web", "log").contains("hello!")) Thread.sleep(10);

    streams.scaleApplicationInstances("web", "log", 2, Map.of());
    same(List.of("web.http-v3", "web.transform-v3", "web.log-v3"), runtime.status().getContent().stream().map(a -> a.getDeploymentId()).toList());
    var instances = runtime.status("web.log-v3").getInstances().getContent();
    same(2, instances.size());
    same(true, Files.exists(Path.of(instances.iterator().next().getAttributes().get("stdout"))));
    same(3, runtime.streamStatus("web").getContent().iterator().next().getApplications().getContent().size());
    same("{\"status\":\"UP\"}", runtime.getFromActuator("web.log-v3", "web.log-v3-0", "health"));
    runtime.postToActuator("web.log-v3", "web.log-v3-0", "bindings/input", Map.of("state", "PAUSED"));
    same(true, runtime.getFromActuator("web.log-v3", "web.log-v3-0", "bindings").contains("paused"));

    streams.undeploy("web");
    same("undeployed", streams.getStreamDefinition("web").getStatus());
    streams.destroy("web");
    streams.createStream("ticks", "time | log", null, true);
    streams.undeployAll();
    streams.destroyAll();
    same(0, streams.list().getContent().size());
}

void same(Object want, Object got) {
    if (!want.equals(got)) throw new AssertionError("got " + got + ", want " + want);
}

void refused(String want, Runnable call) {
    try {
        call.run();
    } catch (DataFlowClientException e) {
        if (e.getMessage().contains(want)) return;
        throw e;
    }
    throw new AssertionError("no refusal with " + want);
}
