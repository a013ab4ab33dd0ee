import { FORM, registerTools, submit } from "./shared.js";

const { createApp, onMounted, reactive, ref } = window.Vue;

createApp({
  setup() {
    const size = ref("M");
    const state = reactive({ to: "self", amount: "100" });
    onMounted(() => registerTools((chosen) => (size.value = chosen)));
    return { FORM, size, state, submit };
  },
  template: `<form v-bind="FORM" @submit="submit($event, state)">
    <input name="to" toolparamdescription="Empfänger" v-model="state.to">
    <input name="amount" toolparamdescription="Betrag" :value="state.amount" @input="state.amount = $event.target.value">
    <button>Senden</button><output>{{ size }} {{ state.to }}</output>
  </form>`,
}).mount("#app");
