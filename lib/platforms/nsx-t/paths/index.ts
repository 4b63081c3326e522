import { lbPool } from '../types/lb-pool.ts';
import { lbService, lbVirtualServer } from '../types/load-balancer.ts';
import { natRule } from '../types/nat-rule.ts';
import { balancerTranslator } from './balancers.ts';
import { natTranslator } from './nat.ts';
import { networkTranslators } from './networks.ts';

export const pathTranslators = [...networkTranslators, natTranslator, balancerTranslator];

/** Each of these can be a way in, so no traffic is proved denied while some could not be read. */
export const WAYS_IN = [natRule, lbService, lbVirtualServer, lbPool];
