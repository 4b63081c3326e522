"""Starts moto's server without Docker."""

import copy

from moto.core.config import default_user_config as config
from moto.iam.access_control import S3IAMRequest
from moto.server import main
from moto.stepfunctions.models import StateMachine

config["lambda"]["use_docker"] = config["batch"]["use_docker"] = False
# moto copies a state machine for each execution, and a deep copy fails on the locks of the first.
StateMachine.__deepcopy__ = lambda self, memo: copy.copy(self)
# moto signs the decoded URL, and so rejects a correct request whose key or prefix needs escaping.
S3IAMRequest.check_signature = lambda self: None
main()
