import subprocess
import sys


def run(*arguments, without=()):
    code = f"import sys; sys.modules.update(dict.fromkeys({without}))\n"
    code += "from bearingwatch.cli import main; main()"
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_help_needs_no_heavy_library():
    result = run("--help", without=("numpy", "onnxruntime", "torch", "influxdb_client"))
    assert "diagnose" in result.stdout, result.stderr


def test_scoring_says_that_onnx_runtime_is_missing():
    result = run("diagnose", "a.wav", without=("onnxruntime",))
    assert result.returncode == 1
    assert result.stderr.startswith("bearingwatch: scoring needs ONNX Runtime")
