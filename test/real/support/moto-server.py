"""Starts moto's server without Docker."""

import copy

from moto.cloudformation.exceptions import CloudFormationError, ValidationError
from moto.cloudformation.models import CloudFormationBackend
from moto.cloudformation.parsing import ResourceMap
from moto.core.config import default_user_config as config
from moto.iam.access_control import S3IAMRequest
from moto.server import main
from moto.stepfunctions.models import StateMachine


class ChangeSetNotFound(CloudFormationError):
    code = "ChangeSetNotFound"


def describe_change_set(self, change_set_name, describe=CloudFormationBackend.describe_change_set):
    """Before an update, the CDK waits for this error by name. moto gives another."""
    try:
        return describe(self, change_set_name)
    except ValidationError:
        raise ChangeSetNotFound(change_set_name)


def parse_ssm_parameter(self, value, value_type, parse=ResourceMap.parse_ssm_parameter):
    """In an update, moto takes the parameter's value for its name, and looks it up a second time."""
    return parse(self, value, value_type) if value.startswith("/") else value


config["lambda"]["use_docker"] = config["batch"]["use_docker"] = False
CloudFormationBackend.describe_change_set = describe_change_set
ResourceMap.parse_ssm_parameter = parse_ssm_parameter
# moto copies a state machine for each execution, and a deep copy fails on the locks of the first.
StateMachine.__deepcopy__ = lambda self, memo: copy.copy(self)
# moto signs the decoded URL, and so rejects a correct request whose key or prefix needs escaping.
S3IAMRequest.check_signature = lambda self: None
main()
