"""Sets up InfluxDB 2: the administrator, both buckets, and a token for each service."""

from influxdb_client import (
    Authorization,
    BucketRetentionRules,
    InfluxDBClient,
    OnboardingRequest,
    Permission,
    PermissionResource,
    SetupService,
)
from influxdb_client.rest import ApiException
from urllib3.exceptions import HTTPError

from bearingwatch.errors import BearingwatchError
from bearingwatch.schema import HISTORY
from bearingwatch.stack.folder import DataFolder

DATABASE = "bearingwatch"
_ORGANISATION = "bearingwatch"
_DAY_S = 86_400
# A scorer reads to learn which agent last sent a sensor.
_RIGHTS = {"scorer": ("read", "write"), "monitor": ("read", "write"), "grafana": ("read",)}


def set_up_influxdb2(folder: DataFolder, url: str, *, retention_days: int) -> None:
    """Make what is missing, and keep each token as `folder.password("influxdb/<service>")`."""
    token = folder.password("influxdb/admin-token")
    try:
        with InfluxDBClient(url, token=token, timeout=60_000) as client:
            setup = SetupService(client.api_client)
            if setup.get_setup().allowed:
                password = folder.password("influxdb/admin")
                request = OnboardingRequest(
                    username="admin",
                    password=password,
                    token=token,
                    org=_ORGANISATION,
                    bucket=DATABASE,
                )
                setup.post_setup(request)
            (organisation,) = client.organizations_api().find_organizations(org=_ORGANISATION)
            buckets = _buckets(client, organisation.id, retention_days)
            for service in _RIGHTS:
                _make_sure_of_token(client, folder, service, buckets)
    except ApiException as error:
        remedy = ": stack.json and influxdb2/ must come from one backup" * (error.status == 401)
        raise BearingwatchError(
            f"InfluxDB at {url} refused its set-up ({error.status} {error.message}){remedy}"
        ) from None
    except HTTPError as error:
        raise BearingwatchError(f"cannot reach InfluxDB at {url}: {error}") from None


def _buckets(client: InfluxDBClient, org_id: str, retention_days: int) -> list[PermissionResource]:
    """InfluxQL sees the bucket `a/b` as the retention policy `b` of the database `a`."""
    api = client.buckets_api()
    found = {each.name: each for each in api.find_buckets(org_id=org_id, limit=100).buckets}
    recent, name = found[DATABASE], f"{DATABASE}/{HISTORY}"
    recent.retention_rules = [
        BucketRetentionRules(
            every_seconds=retention_days * _DAY_S, shard_group_duration_seconds=_DAY_S
        )
    ]
    api.update_bucket(recent)
    history = found.get(name) or api.create_bucket(bucket_name=name, org=org_id)
    return [
        PermissionResource(type="buckets", id=each.id, org_id=org_id) for each in (recent, history)
    ]


def _make_sure_of_token(
    client: InfluxDBClient, folder: DataFolder, service: str, buckets: list[PermissionResource]
) -> None:
    # InfluxDB shows a token only once, so one that was not saved is replaced.
    api, account, label = (
        client.authorizations_api(),
        f"influxdb/{service}",
        f"{DATABASE} {service}",
    )
    made = [each for each in api.find_authorizations() if each.description == label]
    if made and account in folder.state.passwords:
        return
    folder.state.passwords.pop(account, None)
    folder.save()
    for lost in made:
        api.delete_authorization(lost)
    rights = [Permission(action, bucket) for action in _RIGHTS[service] for bucket in buckets]
    wanted = Authorization(org_id=buckets[0].org_id, description=label, permissions=rights)
    folder.state.passwords[account] = api.create_authorization(authorization=wanted).token
    folder.save()
