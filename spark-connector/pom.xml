<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.winnow</groupId>
    <artifactId>winnow-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>winnow-spark</artifactId>
  <name>Winnow for Spark</name>
  <description>The Spark catalog, data source and extensions, bundled into one jar.</description>

  <properties>
    <allowed.engine>org.apache.spark</allowed.engine>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.winnow</groupId>
      <artifactId>winnow-writer</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.winnow</groupId>
      <artifactId>winnow-format-spec</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.winnow</groupId>
      <artifactId>winnow-reader-pushdown</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.winnow</groupId>
      <artifactId>winnow-writer</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
      </resource>
      <resource>
        <directory>..</directory>
        <targetPath>META-INF</targetPath>
        <includes>
          <include>LICENSE</include>
          <include>NOTICE</include>
        </includes>
      </resource>
    </resources>

    <plugins>
      <plugin>
        <!-- Each bundled library's own licence and notice files, in a folder of its name. -->
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <executions>
          <execution>
            <phase>prepare-package</phase>
            <goals>
              <goal>unpack-dependencies</goal>
            </goals>
            <configuration>
              <includeArtifactIds>iceberg-core,iceberg-bundled-guava,avro,jackson-core,caffeine</includeArtifactIds>
              <includes>**/*LICENSE,**/*NOTICE</includes>
              <outputDirectory>${project.build.outputDirectory}/META-INF/licenses</outputDirectory>
              <useSubDirectoryPerArtifact>true</useSubDirectoryPerArtifact>
              <stripVersion>true</stripVersion>
              <stripType>true</stripType>
              <overWriteReleases>true</overWriteReleases>
              <fileMappers>
                <org.codehaus.plexus.components.io.filemappers.FlattenFileMapper/>
              </fileMappers>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- Or a second build would shade the first one's bundle, with its stale classes. -->
          <forceCreation>true</forceCreation>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.1</version>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <!-- Iceberg and what it needs, relocated. Never Parquet or Hadoop: Spark has them. -->
              <artifactSet>
                <includes>
                  <include>dev.winnow:*</include>
                  <include>org.apache.iceberg:*</include>
                  <include>org.apache.avro:avro</include>
                  <include>com.fasterxml.jackson.core:*</include>
                  <include>com.github.ben-manes.caffeine:*</include>
                  <include>org.roaringbitmap:*</include>
                  <include>io.airlift:aircompressor</include>
                </includes>
              </artifactSet>
              <relocations>
                <!-- A serializable lambda keeps its signature as a string, which plain relocation misses. -->
                <relocation>
                  <pattern>L(org/apache/(iceberg|avro)|com/fasterxml/jackson|com/github/benmanes/caffeine|org/roaringbitmap)/</pattern>
                  <shadedPattern>Ldev/winnow/shaded/$1/</shadedPattern>
                  <rawString>true</rawString>
                </relocation>
                <relocation>
                  <pattern>org.apache.iceberg</pattern>
                  <shadedPattern>dev.winnow.shaded.org.apache.iceberg</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.avro</pattern>
                  <shadedPattern>dev.winnow.shaded.org.apache.avro</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>com.fasterxml.jackson</pattern>
                  <shadedPattern>dev.winnow.shaded.com.fasterxml.jackson</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>com.github.benmanes.caffeine</pattern>
                  <shadedPattern>dev.winnow.shaded.com.github.benmanes.caffeine</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.roaringbitmap</pattern>
                  <shadedPattern>dev.winnow.shaded.org.roaringbitmap</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>io.airlift.compress</pattern>
                  <shadedPattern>dev.winnow.shaded.io.airlift.compress</shadedPattern>
                </relocation>
                <!-- Or Iceberg's own runtime jar would report our copy's version as its own. -->
                <relocation>
                  <pattern>iceberg-build.properties</pattern>
                  <shadedPattern>winnow-iceberg.properties</shadedPattern>
                  <rawString>true</rawString>
                </relocation>
              </relocations>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>META-INF/DEPENDENCIES</exclude>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>META-INF/maven/**</exclude>
                    <exclude>META-INF/proguard/**</exclude>
                    <exclude>META-INF/versions/**</exclude>
                    <exclude>module-info.class</exclude>
                  </excludes>
                </filter>
                <filter>
                  <!-- Their copies are under META-INF/licenses. -->
                  <artifact>com.*:*</artifact>
                  <excludes>
                    <exclude>META-INF/*LICENSE</exclude>
                    <exclude>META-INF/*NOTICE</exclude>
                  </excludes>
                </filter>
                <filter>
                  <artifact>org.apache.*:*</artifact>
                  <excludes>
                    <exclude>**/LICENSE</exclude>
                    <exclude>**/NOTICE</exclude>
                    <!-- Nothing calls Iceberg's other catalogs or its table actions. -->
                    <exclude>org/apache/iceberg/actions/**</exclude>
                    <exclude>org/apache/iceberg/inmemory/**</exclude>
                    <exclude>org/apache/iceberg/jdbc/**</exclude>
                    <exclude>org/apache/iceberg/rest/**</exclude>
                  </excludes>
                </filter>
                <filter>
                  <!-- Three of Iceberg's jars hold this same file. -->
                  <artifact>org.apache.iceberg:iceberg-co*</artifact>
                  <excludes>
                    <exclude>iceberg-build.properties</exclude>
                  </excludes>
                </filter>
                <filter>
                  <!-- Iceberg's Puffin files need this one codec. -->
                  <artifact>io.airlift:aircompressor</artifact>
                  <includes>
                    <include>io/airlift/compress/*.class</include>
                    <include>io/airlift/compress/zstd/*</include>
                  </includes>
                  <excludes>
                    <exclude>**/ZstdCodec*</exclude>
                    <exclude>**/ZstdHadoop*</exclude>
                  </excludes>
                </filter>
              </filters>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <manifestEntries>
                    <Implementation-Title>${project.name}</Implementation-Title>
                    <Implementation-Version>${project.version}</Implementation-Version>
                  </manifestEntries>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <!-- The installed POM stands alone: what is not in the bundle is in Spark. -->
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <version>1.7.3</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>flatten</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}</outputDirectory>
              <flattenedPomFilename>${project.build.finalName}.pom</flattenedPomFilename>
              <pomElements>
                <name>resolve</name>
                <description>resolve</description>
                <dependencies>remove</dependencies>
              </pomElements>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.1.0</version>
        <executions>
          <execution>
            <!-- The shaded jar is the main artifact, since spark-submit's packages option cannot name a classifier. -->
            <id>name-bundle</id>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <copy file="${project.build.directory}/${project.build.finalName}.jar"
                      tofile="${project.build.directory}/${project.build.finalName}-bundle.jar" overwrite="true"/>
              </target>
            </configuration>
          </execution>
          <execution>
            <!-- The bundle holds four modules, and Maven's source plugin would pack one. -->
            <id>attach-sources</id>
            <phase>verify</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <jar destfile="${project.build.directory}/${project.build.finalName}-sources.jar" filesonly="true">
                  <metainf dir=".." includes="LICENSE"/>
                  <multirootfileset basedirs="../format-spec/src/main/java,../reader-pushdown/src/main/java,../writer/src/main/java,src/main/java"/>
                </jar>
                <attachartifact file="${project.build.directory}/${project.build.finalName}-sources.jar" classifier="sources" type="jar"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <!-- The public API: dev.winnow.api, and the classes that settings name. -->
        <artifactId>maven-javadoc-plugin</artifactId>
        <version>3.11.2</version>
        <executions>
          <execution>
            <phase>verify</phase>
            <goals>
              <goal>jar</goal>
            </goals>
            <configuration>
              <sourcepath>../reader-pushdown/src/main/java:src/main/java</sourcepath>
              <sourceFileIncludes>
                <include>dev/winnow/api/*.java</include>
                <include>dev/winnow/spark/Winnow*Catalog.java</include>
                <include>dev/winnow/spark/WinnowExtensions.java</include>
              </sourceFileIncludes>
              <doclint>all,-missing</doclint>
              <detectJavaApiLink>false</detectJavaApiLink>
              <detectOfflineLinks>false</detectOfflineLinks>
              <legacyMode>true</legacyMode>
              <use>false</use>
              <nohelp>true</nohelp>
              <notimestamp>true</notimestamp>
              <quiet>true</quiet>
              <bottom>Under the Apache License 2.0.</bottom>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>fuzz</id>
      <properties>
        <fuzz.target>page</fuzz.target>
        <fuzz.seconds>60</fuzz.seconds>
        <fuzz.corpus>${project.build.directory}/fuzz/${fuzz.target}</fuzz.corpus>
        <program>-Xmx1g com.code_intelligence.jazzer.Jazzer --target_class=dev.winnow.spark.fuzz.Fuzzer
          "--target_args=${fuzz.target} ${fuzz.corpus}"
          --instrumentation_includes=dev.winnow.** --custom_hook_includes=dev.winnow.**
          -timeout=60 -max_len=16384 -max_total_time=${fuzz.seconds} ${fuzz.corpus}</program>
      </properties>
      <dependencies>
        <dependency>
          <groupId>com.code-intelligence</groupId>
          <artifactId>jazzer</artifactId>
          <version>0.30.0</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>test</phase>
                <configuration>
                  <workingDirectory>${project.build.directory}</workingDirectory>
                  <classpathScope>test</classpathScope>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
