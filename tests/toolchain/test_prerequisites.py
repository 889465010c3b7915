import pytest

from course_lib.errors import SetupError
from course_lib.toolchain.install import prepare
from course_lib.toolchain.prerequisites import find_jdk


def java_home(folder, version, *, compiler=True):
    for part in ("bin/java", "bin/javac", "include/jni.h")[: 3 if compiler else 1]:
        (folder / part).parent.mkdir(parents=True, exist_ok=True)
        (folder / part).touch()
    (folder / "release").write_text(f'IMPLEMENTOR="x"\nJAVA_VERSION="{version}"\n')
    return folder.resolve()


@pytest.mark.parametrize("version", ["1.8.0_392", "11.0.2", "23", "170.1"])
def test_jdk_17_is_found_behind_another_java(bare_machine, tmp_path, monkeypatch, version):
    other, wanted = java_home(tmp_path / "other", version), java_home(tmp_path / "jvm" / "25", "25.0.9")
    (bare_machine / "java").symlink_to(other / "bin" / "java")
    monkeypatch.setenv("JAVA_HOME", str(other))
    monkeypatch.setattr("course_lib.toolchain.prerequisites.USUAL_JAVA_HOMES", [f"{tmp_path}/jvm/*"[1:]])
    assert find_jdk() == wanted


@pytest.mark.parametrize("ending", ["", "/", "/bin", "/bin/", "/bin/java"])
def test_java_home_may_point_inside_the_jdk(bare_machine, tmp_path, monkeypatch, ending):
    wanted = java_home(tmp_path / "My Java", "25")
    monkeypatch.setenv("JAVA_HOME", f"{wanted}{ending}")
    assert find_jdk() == wanted


@pytest.mark.parametrize("named", [None, "", "/gone/with/last/term"])
def test_an_unset_or_stale_java_home_gives_way_to_path(bare_machine, tmp_path, monkeypatch, named):
    wanted = java_home(tmp_path / "jdk", "25.0.9")
    (bare_machine / "java").symlink_to(wanted / "bin" / "java")
    if named is not None:
        monkeypatch.setenv("JAVA_HOME", named)
    assert find_jdk() == wanted


@pytest.mark.parametrize(
    ("version", "compiler", "fault"),
    [("1.8.0_392", True, "is Java 8"), ("23.0.1", True, "is Java 23"), ("25.0.9", False, "is a JRE")],
)
def test_the_refusal_says_what_was_found(bare_machine, tmp_path, monkeypatch, version, compiler, fault):
    home = java_home(tmp_path / "java", version, compiler=compiler)
    monkeypatch.setenv("JAVA_HOME", str(home))
    (bare_machine / "java").symlink_to(home / "bin" / "java")
    with pytest.raises(SetupError, match="needs JDK 25") as refusal:
        find_jdk()
    assert str(refusal.value).count(f"{home} {fault}") == 1


def test_all_that_is_missing_is_named_at_once_before_any_download(bare_machine, tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_CACHE", str(tmp_path / "cache"))
    with pytest.raises(SetupError, match=r"needs JDK 25, Maven and a C\+\+ compiler") as refusal:
        prepare()
    assert "install" in refusal.value.remedy
    assert "25" in refusal.value.remedy
    assert not (tmp_path / "cache").exists()


def test_a_cache_that_a_class_path_cannot_name_is_refused(bare_machine, tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(java_home(tmp_path / "jdk", "25")))
    monkeypatch.setenv("COURSE_CACHE", str(tmp_path / "Week 1: Hadoop"))
    with pytest.raises(SetupError, match="set COURSE_CACHE"):
        prepare()
