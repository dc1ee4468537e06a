# Sourced by demo and test: installs what is missing. Defines root, venv and the two functions.

root=$(cd "$(dirname "$0")/.." && pwd)
venv=$root/.venv
python=${PYTHON:-python3}
PATH=$PATH:/usr/sbin:/sbin:/usr/local/sbin:/opt/homebrew/sbin

fail() { printf '%s\n' "$@" >&2; exit 1; }
has() { command -v "$1" >/dev/null 2>&1; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

# Debian starts and enables the servers that it installs, and InfluxDB would listen on every
# interface with no password. Masking them meanwhile keeps them from starting at all.
apt_install() {
    local services=() package status=0
    for package in "$@"; do
        case $package in mosquitto | influxdb) services+=("$package") ;; esac
    done
    as_root apt-get update -qq
    if [ -d /run/systemd/system ] && [ ${#services[@]} -gt 0 ]; then
        as_root systemctl mask --quiet --runtime "${services[@]}"
    fi
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "$@" || status=$?
    for package in "${services[@]}"; do
        if [ -d /run/systemd/system ]; then
            as_root systemctl unmask --quiet --runtime "$package"
            as_root systemctl disable --quiet --now "$package" || status=$?
        else
            as_root invoke-rc.d --quiet "$package" stop || true  # refused where none may start
            as_root update-rc.d "$package" disable || status=$?
            as_root rm -f "/etc/systemd/system/multi-user.target.wants/$package.service"
        fi
    done
    return $status
}

# install_system_packages [PROGRAM:PACKAGE...]: the servers, and any further programs.
install_system_packages() {
    local missing=() wanted
    "$python" -c 'import ensurepip' 2>/dev/null || missing+=(python3-venv)
    has mosquitto || missing+=(mosquitto)
    has influxd || missing+=(influxdb)
    if has apt-get; then
        ldconfig -p | grep libsndfile >/dev/null || missing+=(libsndfile1)
        ldconfig -p | grep libportaudio >/dev/null || missing+=(libportaudio2)
        for wanted in "$@"; do has "${wanted%:*}" || missing+=("${wanted#*:}"); done
    fi
    [ ${#missing[@]} -gt 0 ] || return 0
    has apt-get || fail "Missing: ${missing[*]}. Install these, then run this again:" \
        "  Python 3.11 or newer, with its venv module" \
        "  Mosquitto 2 (mosquitto on the PATH); on macOS: brew install mosquitto" \
        "  InfluxDB 1.x (influxd on the PATH); on macOS: brew install influxdb@1"
    [ "$(id -u)" = 0 ] || has sudo ||
        fail "Ask an administrator to run: apt-get install ${missing[*]}" \
            "Their system services are not needed, and are best disabled."
    echo "Installing ${missing[*]}" >&2
    apt_install "${missing[@]}" >&2 || fail "Could not install ${missing[*]}: see above."
}

pip_install() { "$venv/bin/python" -m pip install --quiet --disable-pip-version-check "$@" >&2; }

# On Linux, PyPI's torch is a CUDA build of several GB.
install_cpu_torch() {
    if [ "$(uname)" != Linux ] || "$venv/bin/python" -m pip show --quiet torch 2>/dev/null; then
        return 0
    fi
    # First a build that pip's own configuration offers on disk, then PyTorch's CPU index.
    pip_install --no-deps --no-index 'torch==2.13.0+cpu' 2>/dev/null ||
        pip_install --no-deps --retries 1 --timeout 15 \
            --index-url https://download.pytorch.org/whl/cpu torch ||
        echo "No CPU build of PyTorch can be reached: taking the default one, of several GB" >&2
}

# install_package [EXTRAS]: does nothing while pyproject.toml is as it was last time.
install_package() {
    local extras=${1:-}
    local stamp=$venv/installed-${extras:-plain}.toml
    cmp -s "$root/pyproject.toml" "$stamp" && return 0
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
        fail "Python 3.11 or newer is needed. Name one, as in: PYTHON=python3.12 $0"
    echo "Installing bearingwatch into $venv" >&2
    [ -x "$venv/bin/pip" ] || "$python" -m venv "$venv"
    case $extras in *train*) install_cpu_torch ;; esac
    pip_install --editable "$root${extras:+[$extras]}"
    cp "$root/pyproject.toml" "$stamp"
}
