import { counted, type NodeFrame, type QuorumFrame, type SessionFrame } from "../../sim/index.ts";
import { formatCount, formatTime } from "../design/format.ts";
import { conditionOf, isDown } from "./condition.ts";
import { NodeButton } from "./node-button.tsx";
import type { Scene } from "./scene.ts";

export const QUORUM_NAMES = { zookeeper: "ZooKeeper", kraft: "KRaft quorum" };

/** With the room for the wires under it. */
export const quorumHeight = (quorums: readonly QuorumFrame[]): number =>
  quorums.some((quorum) => quorum.log) ? 120 : 82;

export const quorumAnchor = (quorum: QuorumFrame): string => `quorum ${quorum.cluster}`;

interface QuorumProps {
  scene: Scene;
  quorum: QuorumFrame;
}

export function Quorum({ scene, quorum }: QuorumProps) {
  const up = quorum.nodes.filter((node) => !isDown(node)).length;
  const combined = quorum.nodes.filter(({ kind }) => kind === "broker").length;
  const open = quorum.sessions.filter(({ state }) => state === "live" || state === "silent").length;
  const sessions =
    quorum.mode === "kraft" ? `${counted(open, "broker")} active` : counted(open, "broker session");
  return (
    <div
      class="card quorum"
      data-look={quorum.leader ? "well" : "down"}
      data-anchor={quorumAnchor(quorum)}
      data-part="quorum"
    >
      <div class="quorum-name">
        <span class="clip">
          <b>{quorum.cluster.replace("/", " ") + QUORUM_NAMES[quorum.mode]}</b>
          <span class="release" data-part="release" title="The release whose cluster-wide features are on">
            {quorum.mode === "kraft" ? "metadata" : "protocol"} {quorum.metadataVersion}
          </span>
        </span>
        <span class={quorum.leader ? "soft" : "bad"} data-part="sessions">
          {up} of {quorum.nodes.length} up · {quorum.leader ? sessions : "no quorum"}
        </span>
      </div>
      <div class="quorum-nodes">
        {quorum.nodes.map((node, index) => {
          const { look, text } = conditionOf(node, scene);
          const leads = node.name === quorum.leader;
          // A combined node's wires and messages go to its broker's card.
          const broker = scene.frame.brokers.find(({ name }) => name === node.name);
          const label = broker ? `b${broker.id}` : index - combined;
          return (
            <div
              key={node.name}
              class="token"
              data-look={look}
              data-leads={leads}
              data-anchor={broker ? undefined : node.name}
              data-part={`node:${node.name}`}
            >
              <NodeButton scene={scene} name={node.name} note={text || (leads ? "leader" : "follower")}>
                {look === "down" ? "✕" : leads ? "★" : label}
              </NodeButton>
              {!broker && <ReleaseTag node={node} />}
            </div>
          );
        })}
      </div>
      {quorum.log && <MetadataLog log={quorum.log} />}
    </div>
  );
}

export function ReleaseTag({ node: { release } }: { node: NodeFrame }) {
  if (!release) return null;
  return (
    <small key={release} class="release" data-part="release" title={`Runs Kafka ${release}`}>
      v{release}
    </small>
  );
}

/** The end of KRaft's metadata log. Records past the high watermark are not yet committed. */
function MetadataLog({ log }: { log: NonNullable<QuorumFrame["log"]> }) {
  const behind = log.ends.filter(({ endOffset }) => endOffset < log.highWatermark);
  const ends = log.ends.map(({ node, endOffset }) => `${node}: end ${formatCount(endOffset)}`).join("\n");
  return (
    <div class="metadata-log" data-part="metadata-log">
      {log.recent.slice(-2).map(({ offset, text }) => (
        <span key={offset} class="metadata-record" data-committed={offset < log.highWatermark} title={text}>
          <b>{offset}</b>
          <span class="clip">{text}</span>
        </span>
      ))}
      <span class={behind.length > 0 ? "warning" : "soft"} title={ends}>
        {behind.length > 0 ? `${behind.length} behind` : "all caught up"}
      </span>
    </div>
  );
}

export function sessionOf({ frame }: Scene, node: string): (SessionFrame & { quorum: QuorumFrame }) | null {
  for (const quorum of frame.quorums) {
    const session = quorum.sessions.find((one) => one.node === node);
    if (session) return { ...session, quorum };
  }
  return null;
}

/** Shown only when a broker's session is running down or gone. */
export function SessionNote({ scene, node }: { scene: Scene; node: string }) {
  const session = sessionOf(scene, node);
  if (session?.state === "expired") {
    return (
      <span class="chip bad session" data-part="quorum sessions">
        {session.quorum.mode === "kraft" ? "fenced" : "session expired"}
      </span>
    );
  }
  if (session?.state !== "silent") return null;
  return (
    <span class="chip warning session number" data-part="quorum sessions" title="Until its session runs out">
      <Countdown session={session} />
      {session.leftMs > 0 ? `expires in ${formatTime(session.leftMs * 1000)}` : "overdue"}
    </span>
  );
}

export function Countdown({ session }: { session: SessionFrame }) {
  return <span class="countdown" style={{ "--left": `${(100 * session.leftMs) / session.timeoutMs}%` }} />;
}
