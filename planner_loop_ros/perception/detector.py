"""The optional open-vocabulary detector. Torch and transformers are imported only on use."""



