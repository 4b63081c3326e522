/** SNS's answer to ListSubscriptionsByTopic, one subscription to a page. Without `arns`, the caller is denied. */
export function subscriptionsReply(arns, requestBody) {
  if (!arns)
    return { status: 403, body: '<ErrorResponse><Error><Code>AuthorizationError</Code></Error></ErrorResponse>' };
  const index = Number(new URLSearchParams(requestBody).get('NextToken'));
  const member = index < arns.length ? `<member><SubscriptionArn>${arns[index]}</SubscriptionArn></member>` : '';
  const next = index + 1 < arns.length ? `<NextToken>${index + 1}</NextToken>` : '';
  const result = `<ListSubscriptionsByTopicResult><Subscriptions>${member}</Subscriptions>${next}</ListSubscriptionsByTopicResult>`;
  return { body: `<ListSubscriptionsByTopicResponse>${result}</ListSubscriptionsByTopicResponse>` };
}
