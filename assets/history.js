// Streamlit adds a step to the history for each change of the address, and one click can make three.
// Here each thing that she does adds one at most, so that one press of Back undoes it.
if (!window.semcontHistory) {
  const state = (window.semcontHistory = { mayAdd: false });
  const push = history.pushState.bind(history);
  for (const event of ["pointerdown", "keydown", "drop"]) addEventListener(event, () => (state.mayAdd = true), true);
  addEventListener("popstate", () => (state.mayAdd = false), true);
  history.pushState = (...step) => {
    state.mayAdd ? push(...step) : history.replaceState(...step);
    state.mayAdd = false;
  };
}
