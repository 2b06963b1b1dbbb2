import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

/** Runs a namenode on the given port and a datanode, both stored in the working directory. */
void main(String[] args) throws Exception {
    var names = Path.of("names").toAbsolutePath();
    var conf = new HdfsConfiguration();
    conf.set("fs.defaultFS", "hdfs://127.0.0.1:" + args[0]);
    conf.set("dfs.namenode.name.dir", names.toUri().toString());
    conf.set("dfs.datanode.data.dir", Path.of("blocks").toUri().toString());
    conf.set("dfs.datanode.hostname", "127.0.0.1");
    conf.set("dfs.replication", "1");
    conf.set("dfs.blocksize", "8m"); // small enough for tests to cross
    conf.set("dfs.namenode.safemode.extension", "0");
    conf.set("dfs.namenode.safemode.min.datanodes", "1");
    for (var listener : List.of("namenode.http-", "datanode.", "datanode.http.", "datanode.ipc.")) {
        conf.set("dfs." + listener + "address", "127.0.0.1:0");
    }

    DefaultMetricsSystem.setMiniClusterMode(true);
    if (!Files.exists(names)) {
        NameNode.format(conf);
    }
    var namenode = NameNode.createNameNode(new String[0], conf);
    DataNode.createDataNode(new String[0], conf);
    while (namenode.isInSafeMode()) {
        Thread.sleep(50);
    }
    Files.createFile(Path.of("ready"));
    namenode.join();
}
