// In a browser, the validator would make `compile` a third larger. There, callers who need it pass it in.
export const validatorAtHand = (): undefined => undefined;
