"""Settings: what there is to set (`schema`), and where it is read from (`loading`)."""

from bearingwatch.settings.loading import (
    CONFIG_FILE,
    DATA_DIR,
    ENV_PREFIX,
    Role,
    load_settings,
    local_config,
    settings_file,
)
from bearingwatch.settings.schema import (
    AgentSettings,
    BrokerSettings,
    InfluxSettings,
    MonitorSettings,
    ProbeSettings,
    ScorerSettings,
    Settings,
    is_loopback,
)

__all__ = [
    "CONFIG_FILE",
    "DATA_DIR",
    "ENV_PREFIX",
    "AgentSettings",
    "BrokerSettings",
    "InfluxSettings",
    "MonitorSettings",
    "ProbeSettings",
    "Role",
    "ScorerSettings",
    "Settings",
    "is_loopback",
    "load_settings",
    "local_config",
    "settings_file",
]
