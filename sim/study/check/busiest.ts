// Picks the domains to lose under the full load. Those runs are long, so there are as few as cover every kind of client.

import { entryOf, groupedBy, highest, sumOf } from "../../kernel/collections.ts";
import { racksOf } from "../../scenario/plan/brokers.ts";
import { type Domain, holds } from "./domains.ts";
import type { EquivalenceClasses } from "./equivalence-classes.ts";
import { loadByTopic, type TopicLoad } from "./load.ts";
import type { Subject } from "./subject.ts";

/** A domain that leaves this share of a client's largest backlog serves as well as the one that leaves it all. */
const NEARLY = 0.9;

/** How fast a client's backlog grows while a domain is lost. */
type Backlog = (domain: Domain) => number;

const domainsOf = ({ cluster }: Subject): Domain[][] => [
  cluster.brokers.map(({ id }) => ({ kind: "broker", id })),
  racksOf(cluster.brokers).map((rack) => ({ kind: "rack", rack })),
];

/** The broker that leads the most traffic, and then the rack that does, if there are racks. */
export function busiestOfEachKind(subject: Subject): Domain[] {
  const whole = backlogOf(subject, subject.loads, "bytes");
  return domainsOf(subject).flatMap((all) => (all.length > 0 ? highest(all, whole) : []));
}

/**
 * Those two, and then whichever others some kind of client depends on more. A broker is covered if its loss leaves no
 * kind of client a larger backlog than that of one of these racks does.
 */
export function busiestDomains(
  subject: Subject,
  classes: EquivalenceClasses,
): { domain: Domain; isCovered: boolean }[] {
  const { cluster, loads, probeNames } = subject;
  const domains = domainsOf(subject).flat();
  const chosen = busiestOfEachKind(subject);

  const flows = groupedBy(subject.flows, ({ producer }) => producer.name);
  const clients = [
    ...cluster.producers.map((producer, index) => ({
      name: producer.name,
      kind: `producer ${classes.ofProducer(index)} ${producer.instances}`,
      backlog: backlogOf(subject, loadByTopic(flows.get(producer.name) ?? []), "bytes"),
    })),
    ...cluster.groups.map(({ name, topics, processingTimeUs, consumers }, index) => {
      const read = topics.map((topic) => [topic, loads.get(topic)] as const);
      return {
        name,
        kind: `group ${classes.ofGroup(index)} ${processingTimeUs} ${consumers}`,
        backlog: backlogOf(subject, read, "records"),
      };
    }),
  ].filter(({ name }) => !probeNames.includes(name));
  const ofKinds = [...groupedBy(clients, ({ kind }) => kind).values()].map(
    (alike): Backlog =>
      (domain) =>
        highest(alike, ({ backlog }) => backlog(domain)).backlog(domain),
  );
  for (const largest of ofKinds) {
    const worst = highest(domains, largest);
    const enough = NEARLY * largest(worst);
    if (chosen.every((domain) => largest(domain) < enough)) chosen.push(worst);
  }
  const racks = chosen.filter(({ kind }) => kind === "rack");
  return chosen.map((domain) => ({
    domain,
    isCovered:
      domain.kind === "broker" &&
      ofKinds.every((largest) => racks.some((rack) => largest(rack) >= NEARLY * largest(domain))),
  }));
}

function backlogOf(
  { cluster, placement }: Subject,
  loads: Iterable<readonly [topic: string, load: TopicLoad | undefined]>,
  unit: keyof TopicLoad,
): Backlog {
  const led = new Map<number, { rate: number }>();
  for (const [topic, load] of loads) {
    const partitions = placement.get(topic) ?? [];
    for (const [leader] of partitions)
      entryOf(led, leader, () => ({ rate: 0 })).rate += (load?.[unit] ?? 0) / partitions.length;
  }
  const leaders = cluster.brokers.filter(({ id }) => led.has(id));
  return (domain) => sumOf(leaders, (broker) => (holds(domain, broker) && led.get(broker.id)?.rate) || 0);
}
