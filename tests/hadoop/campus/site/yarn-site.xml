<?xml version="1.0"?>
<!-- Logs leave a node as soon as they are in HDFS. -->
<configuration>
  <property><name>yarn.resourcemanager.hostname</name><value>master</value></property>
  <property><name>yarn.resourcemanager.connect.retry-interval.ms</name><value>500</value></property>
  <property><name>yarn.resourcemanager.nodemanagers.heartbeat-interval-ms</name><value>100</value></property>
  <property><name>yarn.nodemanager.aux-services</name><value>mapreduce_shuffle</value></property>
  <property><name>yarn.nodemanager.resource.memory-mb</name><value>8192</value></property>
  <property><name>yarn.nodemanager.vmem-check-enabled</name><value>false</value></property>
  <property><name>yarn.nodemanager.log-dirs</name><value>${hadoop.tmp.dir}/userlogs</value></property>
  <!-- Containers run as root here, and on Java 25 some of Hadoop's threads fall back to that account. -->
  <property><name>yarn.nodemanager.admin-env</name><value>PATH=$PATH,HADOOP_USER_NAME={{USER}}</value></property>
  <property><name>yarn.nodemanager.disk-health-checker.enable</name><value>false</value></property>
  <property><name>yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage</name><value>100</value></property>
  <property><name>yarn.log-aggregation-enable</name><value>true</value></property>
</configuration>
