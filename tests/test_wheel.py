import subprocess
import sys
import zipfile


def test_wheel_holds_the_model_and_the_broker_configuration(tmp_path, pytestconfig):
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    subprocess.run(command, cwd=pytestconfig.rootpath, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        names = set(wheel.namelist())
    assert {"broker_config/mosquitto.conf", "broker_config/acl"} <= names
    assert "scorer/models/default.bwm" in names
    assert "dashboards/provisioning/dashboards/bearingwatch/bearingwatch-fleet.json" in names
