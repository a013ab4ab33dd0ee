import { Component, type ReactNode } from "react";
import { messageOf } from "../api/service";
import { Notice } from "./Notice";

/** Catches an error while drawing, which would otherwise blank the whole window and hide any ask. */
export class Boundary extends Component<{ children: ReactNode }, { failure?: unknown }> {
  state: { failure?: unknown } = {};

  static getDerivedStateFromError(failure: unknown): { failure: unknown } {
    return { failure };
  }

  render(): ReactNode {
    if (!this.state.failure) return this.props.children;
    return (
      <div className="padded">
        <Notice tone="error">This cannot be shown: {messageOf(this.state.failure)}</Notice>
      </div>
    );
  }
}
