import type { AdminApis } from "./admin.ts";
import type { ControlApis } from "./control.ts";
import type { DataApis } from "./data.ts";
import type { GroupApis } from "./groups.ts";
import type { QuorumApis } from "./quorum.ts";
import type { TransactionApis } from "./transactions.ts";

/** Every server answers this itself. The model has no use for the list of versions. */
interface ConnectionApis {
  ApiVersions: [{ api: "ApiVersions" }, { error: "NONE" }];
}

/** Every API by its name, as [request, response]. */
export type Apis = ConnectionApis &
  DataApis &
  ControlApis &
  AdminApis &
  QuorumApis &
  GroupApis &
  TransactionApis;
export type Api = keyof Apis;
export type RequestOf<A extends Api> = Apis[A][0];
export type ResponseOf<A extends Api> = Apis[A][1];
export type Request = RequestOf<Api>;
export type Response = ResponseOf<Api>;

// Who serves each API. A server must give a handler for all of its share, and the last share is whatever the
// others leave, so an API that nobody handles does not compile.

export type BrokerApi = keyof DataApis | keyof GroupApis | keyof TransactionApis;
/** What the ZooKeeper controller sends to brokers. */
export type BrokerControlApi = "LeaderAndIsr" | "UpdateMetadata" | "StopReplica";
export type ZooKeeperControllerApi = Exclude<keyof ControlApis, BrokerControlApi> | keyof AdminApis;
export type VoterApi = "Vote" | "BeginQuorumEpoch" | "EndQuorumEpoch" | "QuorumFetch";
export type KRaftControllerApi = Exclude<
  Api,
  keyof ConnectionApis | BrokerApi | BrokerControlApi | VoterApi | "ControlledShutdown"
>;

/** The size of a request or response that carries no records and few partitions. */
export const SMALL_MESSAGE_BYTES = 100;
