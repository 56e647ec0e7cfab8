"""Engines that share no files with this machine."""

import docker
import pytest

from support import ARCH, BUILDS, Project, containers_of


def on(project, *engines):
    project.settings(f"engines.{ARCH} = {[engine.url for engine in engines]}")
    return project


def test_the_sample_builds_on_an_engine_that_cannot_see_it(tmp_path, second_engine):
    second_engine.start()
    client = second_engine.client()

    def volumes():
        return {volume["Name"] for volume in client.volumes()["Volumes"] or []}

    others = volumes()
    project = on(Project.sample(tmp_path, runner="auto"), second_engine)
    project.run("build")
    assert project.statuses() == dict.fromkeys(BUILDS, "built")
    assert f"on {second_engine.url}" in project.log("conda_cpp")

    bind = docker.types.Mount("/x", str(project.source), type="bind")
    with pytest.raises(docker.errors.APIError, match="does not exist"):
        image = project.manifest("conda_cpp")["image"]["id"]
        client.create_container(image, "true", host_config=client.create_host_config(mounts=[bind]))
    assert containers_of(client, project) == []

    project.run("wheel_libucxx", "--force")
    compiles = project.report()["wheel_libucxx"]["compiler_cache"]
    assert compiles["hits"] == compiles["requests"]
    assert volumes() > others
    project.bare("clean", "--all", "--cache-dir", project.cache)
    assert volumes() == others


def test_a_lost_engine_fails_its_job_and_the_rest_go_on(tmp_path, second_engine, docker_engine):
    second_engine.start()
    project = on(Project.quick(tmp_path, runner="docker"), second_engine, docker_engine)
    project.script("conda_cpp", "echo asleep; sleep 600")
    process = project.start(*project.command("build", "--jobs", "1"))
    assert any(b"asleep" in line for line in process.stdout)
    second_engine.stop()
    error = process.communicate()[1].decode()

    assert process.returncode == 1
    assert f"The engine at {second_engine.url} was lost" in error
    assert list(project.statuses().values()) == ["failed", "blocked", "built", "built", "built"]
    assert "does not answer" in project.refused("build")
