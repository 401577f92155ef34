"""Make wheels from a checkout that is then removed, and install them."""

import shutil
import zipfile
from dataclasses import dataclass
from pathlib import Path

from harness import DEPS, SOURCE, dependency, executable, need, run

BUILD_SECONDS = 900
# What runs an installation must find none of this checkout.
CLEAN = {"PYTHONPATH": None, "LD_LIBRARY_PATH": None, "PYTHONDONTWRITEBYTECODE": None, "PIP_CONFIG_FILE": "/dev/null"}

ENTER_ROOT = """import os, sys
os.chroot(sys.argv[1])
os.chdir("/tmp")
end = sys.argv.index("--")
os.execve(sys.argv[end + 1], sys.argv[end + 1:], dict(word.split("=", 1) for word in sys.argv[2:end]))
"""


def checkout(folder):
    """A new repository with the files of ours, as they are now."""
    git = executable("git")
    listed = run([git, "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=SOURCE).stdout
    for name in listed.split("\0"):
        if (SOURCE / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(SOURCE / name, folder / name)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for words in ["init"], ["add", "--all"], [*identity, "commit", "--message", "All"]:
        run([git, *words], cwd=folder)
    return folder


def portable_wheel(folder):
    dependency("wheel-tools"), dependency("wheel-libraries")
    source = checkout(folder / "checkout")
    made = run([source / "dev", "wheel", folder], env={"GPUMEMTRACE_DEPS": DEPS}, timeout=BUILD_SECONDS)
    shutil.rmtree(source)
    return Path(made.stdout.strip())


def pip(verb, *arguments, python=None, env=None, **options):
    """That Python's own pip, with no index."""
    offline = ["--yes"] if verb == "uninstall" else ["--no-index", "--no-cache-dir"]
    command = [python or dependency("wheel-tools") / "bin/python", "-m", "pip", verb, *offline, *arguments]
    return run(command, env={**CLEAN, **(env or {})}, **options)


@dataclass
class Installed:
    """`env` is what its Python needs to find it."""

    python: Path
    scripts: Path
    env: dict

    @property
    def tool(self):
        return self.scripts / "gpumemtrace"

    def run(self, *command, env=None, **options):
        paths = {"PATH": f"{self.scripts}:/usr/bin:/bin"}
        return run(command, env={**CLEAN, **paths, **self.env, **(env or {})}, **options)


def virtual_environment(folder, python, *options):
    run([python, "-m", "venv", *options, folder])
    return Installed(folder / "bin/python", folder / "bin", {})


def binaries(wheel):
    """The names of its ELF files."""
    with zipfile.ZipFile(wheel) as archive:
        return [name for name in archive.namelist() if archive.open(name).read(4) == b"\x7fELF"]


class BareSystem:
    """A root folder with glibc 2.28 and no other library, font or program, and the wheel in /opt."""

    def __init__(self, root, wheel):
        self.unshare = [executable("unshare"), "--map-root-user", "--mount"]
        need(run([*self.unshare, "true"], status=None).returncode == 0, "user namespaces")
        self.root = root
        for folder in "lib64", "proc", "dev", "tmp":
            (root / folder).mkdir(parents=True)
        glibc = dependency("wheel-libraries") / "x86_64-conda-linux-gnu/sysroot/lib64"
        for name in "ld-linux-x86-64.so.2", "libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0", "librt.so.1":
            shutil.copy(glibc / name, root / "lib64")
        pip("install", "--target", root / "opt", wheel)

    def run(self, *command, env=(), **options):
        mounts = 'mount --rbind /proc "$0/proc" && mount --rbind /dev "$0/dev" && exec "$@"'
        enter = ["/usr/bin/python3", "-Ic", ENTER_ROOT, self.root, "PATH=/opt/bin", "HOME=/tmp", *env, "--"]
        return run([*self.unshare, "sh", "-c", mounts, self.root, *enter, *command], **options)
