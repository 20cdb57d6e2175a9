import { SECOND } from "../../kernel/time.ts";
import { DEFAULT_MACHINE, type MachineProfile, machines } from "../../world/machines.ts";
import type { ParsedScenario } from "../schema/scenario.ts";

/** The named profile, with the figures that the scenario replaces. */
export function planMachine({ machine, startup }: ParsedScenario): MachineProfile {
  const profile = machines[machine?.profile ?? DEFAULT_MACHINE];
  const usPerByte = (bytesPerSecond?: number) => bytesPerSecond && SECOND / bytesPerSecond;
  return {
    brokerStartupUs: startup ?? profile.brokerStartupUs,
    controllerStartupUs: machine?.controllerStartup ?? profile.controllerStartupUs,
    zooKeeperStartupUs: machine?.zookeeperStartup ?? profile.zooKeeperStartupUs,
    clientStartupUs: machine?.clientStartup ?? profile.clientStartupUs,
    consumerSetupUs: machine?.consumerSetup ?? profile.consumerSetupUs,
    networkUs: machine?.networkThread?.time ?? profile.networkUs,
    networkUsPerByte: usPerByte(machine?.networkThread?.throughput) ?? profile.networkUsPerByte,
    handlerUs: machine?.ioThread?.time ?? profile.handlerUs,
    handlerUsPerByte: usPerByte(machine?.ioThread?.throughput) ?? profile.handlerUsPerByte,
    teardownUs: machine?.teardown ?? profile.teardownUs,
    handoverFactor: machine?.handoverFactor ?? profile.handoverFactor,
  };
}
