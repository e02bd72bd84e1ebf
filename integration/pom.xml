<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.winnow</groupId>
    <artifactId>winnow-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>winnow-integration</artifactId>
  <description>Tests of the packaged bundle, and benchmarks.</description>

  <properties>
    <allowed.engine>org.apache.spark</allowed.engine>
    <allowed.peer>org.apache.iceberg</allowed.peer>
  </properties>

  <dependencies>
    <!-- The bundle holds everything that it needs. -->
    <dependency>
      <groupId>dev.winnow</groupId>
      <artifactId>winnow-spark</artifactId>
      <version>${project.version}</version>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.iceberg</groupId>
      <artifactId>iceberg-spark-runtime-4.1_2.13</artifactId>
      <version>${iceberg.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.delta</groupId>
      <artifactId>delta-spark_4.1_2.13</artifactId>
      <version>4.4.1</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.trino.tpch</groupId>
      <artifactId>tpch</artifactId>
      <version>1.2</version>
      <exclusions>
        <!-- Spark needs its own, newer one. -->
        <exclusion>
          <groupId>com.google.guava</groupId>
          <artifactId>guava</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-client-minicluster</artifactId>
      <version>${hadoop.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <executions>
          <execution>
            <configuration>
              <excludes>
                <exclude>dev/winnow/stores/*</exclude>
              </excludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- HDFS, S3 and a Spark cluster on loopback. It needs SPARK_HOME and WEED; see docs/testing.md. -->
    <profile>
      <id>stores</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.hadoop</groupId>
          <artifactId>hadoop-aws</artifactId>
          <version>${hadoop.version}</version>
        </dependency>
      </dependencies>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <executions>
              <execution>
                <id>stores</id>
                <goals>
                  <goal>integration-test</goal>
                  <goal>verify</goal>
                </goals>
                <configuration>
                  <includes>
                    <include>dev/winnow/stores/*IT.java</include>
                  </includes>
                  <!-- These tests share their servers and cluster. -->
                  <forkCount>1</forkCount>
                  <!-- So that -DskipTests leaves just these. -->
                  <skipTests>false</skipTests>
                  <summaryFile>${project.build.directory}/failsafe-reports/stores-summary.xml</summaryFile>
                  <environmentVariables>
                    <AWS_EC2_METADATA_DISABLED>true</AWS_EC2_METADATA_DISABLED>
                    <SPARK_LOCAL_IP>127.0.0.1</SPARK_LOCAL_IP>
                    <SPARK_LOCAL_HOSTNAME>127.0.0.1</SPARK_LOCAL_HOSTNAME>
                    <SPARK_SCALA_VERSION>2.13</SPARK_SCALA_VERSION>
                  </environmentVariables>
                  <systemPropertyVariables>
                    <log4j2.configurationFile>stores-log4j2.properties</log4j2.configurationFile>
                    <winnow.driver.log>${project.build.directory}/stores.log</winnow.driver.log>
                    <winnow.race.classes>${project.basedir}/../writer/target/test-classes</winnow.race.classes>
                  </systemPropertyVariables>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <id>benchmark</id>
      <properties>
        <args>events</args>
        <program>-Xmx8g dev.winnow.benchmark.Benchmark ${args}</program>
      </properties>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
