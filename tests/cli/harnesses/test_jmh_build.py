"""Building without Java, installing, and the example project."""

import os
import shutil
import subprocess

import pytest
from helpers.jmh import class_path, jmh, known_answers, needs_java
from helpers.programs import BUILD, ROOT

DEPENDENCY = """
<repositories><repository><id>perfwrap</id><url>{url}</url></repository></repositories>
<dependencies><dependency><groupId>org.perfwrap</groupId><artifactId>perfwrap-jmh</artifactId>
<version>{version}</version></dependency>"""


def make(*arguments):
    environment = {key: value for key, value in os.environ.items() if key != "MAKEFLAGS"}
    command = ["make", "-s", *arguments]
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


def test_without_a_jdk_make_leaves_the_profiler_out(tmp_path):
    planned = make("-n", "JDK=", f"BUILD={tmp_path}")
    assert planned.returncode == 0 and "libperfwrap.so" in planned.stdout
    assert "perfwrap-jmh" not in planned.stdout
    asked = make("JDK=", f"BUILD={tmp_path}", "jmh")
    assert asked.returncode != 0 and "needs a JDK" in asked.stderr


@needs_java
def test_without_jmh_make_says_so_and_goes_on(tmp_path):
    absent = tmp_path / "jmh/1.21/lib/jmh-core.jar"
    done = make("MVN=false", f"JMH_CORE={absent}", f"BUILD={tmp_path}", "jmh-if-fetchable")
    assert done.returncode == 0 and "Leaving out the JMH profiler" in done.stdout


@pytest.fixture
def prefix(tmp_path):
    class_path()
    known_answers.make(BUILD, "install", f"PREFIX={tmp_path}/prefix")
    return tmp_path / "prefix"


@needs_java
def test_an_installation_can_be_moved(prefix, tmp_path):
    moved = prefix.rename(tmp_path / "moved here")
    jars = [*class_path(), moved / "share/java/perfwrap-jmh.jar"]
    run = jmh(tmp_path, "events=task-clock", "steady", jars=jars)
    assert run.secondary("steady", "task-clock")["score"] > 0


@needs_java
def test_the_example_can_depend_on_the_installed_jar(prefix, tmp_path):
    project = shutil.copytree(ROOT / "examples/jmh", tmp_path / "example")
    repository = prefix / "share/maven-repo"
    (version,) = (each.name for each in (repository / "org/perfwrap/perfwrap-jmh").iterdir())
    dependency = DEPENDENCY.format(url=repository.as_uri(), version=version)
    pom = project / "pom.xml"
    pom.write_text(pom.read_text().replace("<dependencies>", dependency))
    cache = BUILD / "jmh/example-maven"
    shutil.rmtree(cache / "org/perfwrap", ignore_errors=True)
    command = ["mvn", "-B", "-q", f"-Dmaven.repo.local={cache}", "package"]
    options = "-XX:TieredStopAtLevel=1 " + os.environ.get("MAVEN_OPTS", "")
    subprocess.run(command, cwd=project, check=True, env={**os.environ, "MAVEN_OPTS": options})
    run = jmh(tmp_path, "events=task-clock", jars=[project / "target/benchmarks.jar"])
    assert run.secondary("sort", "task-clock", size="10000")["score"] > 0
